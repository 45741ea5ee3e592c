"""Monte Carlo tree search with `peek`, for any of the board games. Plays a session against a bot.

Each round picks many leaves by their upper confidence bound, and values them all in one request.
"""

import argparse
import math
from dataclasses import dataclass, field

from simulate_client import Client
from simulate_client.plans import Json

EXPLORATION = 1.0


@dataclass
class Node:
    line: list[str]
    state: Json = None
    children: list["Node"] = field(default_factory=list)
    visits: int = 0
    total: float = 0.0
    """Of seat 0's returns."""

    def descend(self) -> list["Node"]:
        """The path to a leaf. Its visits count at once, which steers the round's other descents elsewhere."""
        self.visits += 1
        if self.state is None or self.state["status"] == "finished":
            return [self]
        self.children = self.children or [Node([*self.line, action]) for action in self.state["legal_actions"]]
        return [self, *max(self.children, key=self.bound).descend()]

    def bound(self, child: "Node") -> float:
        if not child.visits:
            return math.inf
        mean = child.total / child.visits * (1 if self.state["current_player"] == 0 else -1)
        return mean + EXPLORATION * math.sqrt(math.log(self.visits) / child.visits)


def best_action(client: Client, state: Json, rounds: int, leaves: int = 16, playouts: int = 32) -> str:
    root = Node([], state)
    for _ in range(rounds):
        paths = [root.descend() for _ in range(leaves)]
        reply = client.peek(state["id"], [path[-1].line for path in paths], playouts=playouts)
        for path, line in zip(paths, reply["lines"], strict=True):
            path[-1].state = line["state"]
            for node in path:
                node.total += line["mean_returns"][0]
    return max(root.children, key=lambda child: child.visits).line[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--url", help="the server (default $SIMULATE_URL, or http://127.0.0.1:8080)")
    parser.add_argument("--game", default="connect4", choices=["connect4", "go", "chess"])
    parser.add_argument("--opponent", default="bot:greedy")
    parser.add_argument("--matches", type=int, default=20, help="an even number")
    parser.add_argument("--rounds", type=int, default=30, help="requests for each move")
    arguments = parser.parse_args()
    with Client(arguments.url) as client:
        session = client.evaluate(
            lambda state: best_action(client, state, arguments.rounds),
            arguments.game,
            arguments.opponent,
            arguments.matches,
        )
    own = session["report"]["agents"][0]
    print(f"score {own['score']} against {arguments.opponent}, 95% interval {own['score_ci95']}")


if __name__ == "__main__":
    main()
