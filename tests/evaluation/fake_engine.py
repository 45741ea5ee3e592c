"""A UCI engine that plays its first legal move, and misbehaves as told: fake_engine.py BEHAVIOUR [LOG]."""

import sys
import time

import chess

behaviour, *log = sys.argv[1:]
board = chess.Board()
for line in sys.stdin:
    for path in log:
        with open(path, "a") as file:
            file.write(line)
    command, *words = line.split()
    if command == "uci":
        print("id name Fake\noption name Skill Level type spin default 20 min 0 max 20\nuciok", flush=True)
    elif command == "isready":
        print("readyok", flush=True)
    elif command == "position":
        setup, _, moves = " ".join(words).partition(" moves ")
        board = chess.Board() if setup == "startpos" else chess.Board(setup.removeprefix("fen "))
        for move in moves.split():
            board.push_uci(move)
    elif command == "go":
        misbehaving = len(board.move_stack) >= 2
        if misbehaving and behaviour == "crash":
            sys.exit(3)
        if misbehaving and behaviour == "hang":
            time.sleep(600)
        if behaviour == "slow":
            time.sleep(0.05)
        move = "a1a1" if misbehaving and behaviour == "illegal" else min(move.uci() for move in board.legal_moves)
        print(f"info depth 1\nbestmove {move} ponder 0000", flush=True)
