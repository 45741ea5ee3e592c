"""A cluster in which each gateway and shard reaches Redis through a proxy of its own."""

from collections.abc import Sequence
from typing import Self

from harness import Cluster, Lab, Process, Server, Shard

from .proxy import Proxy
from .storage import partition_of

SPREAD = ["--creates-per-partition", "1"]


class Wired(Cluster):
    def __init__(
        self,
        lab: Lab,
        shards: int = 2,
        gateways: int = 2,
        *,
        fence: bool = True,
        gateway_flags: Sequence[str] = SPREAD,
        shard_flags: Sequence[str] = (),
    ) -> None:
        super().__init__(lab, lab.redis(), gateway_flags, shard_flags, None)
        self.proxies: dict[Process, Proxy] = {}
        self._fence = fence
        for _ in range(shards):
            self.add_shard(wait=False)
        for _ in range(gateways):
            self.add_gateway(wait=False)
        self.wait_balanced()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for proxy in self.proxies.values():
            proxy.close()

    def add_gateway(self, *flags: str, wait: bool = True) -> Server:
        proxy = Proxy(self.redis.port, self._fence)
        self.gateways.append(gateway := self.lab.gateway(proxy.url, *self.gateway_flags, *flags, wait=wait))
        self.proxies[gateway] = proxy
        return gateway

    def add_shard(self, *flags: str, wait: bool = True) -> Shard:
        proxy = Proxy(self.redis.port, self._fence)
        self.shards.append(shard := self.lab.shard(proxy.url, *self.shard_flags, *flags, wait=wait))
        self.proxies[shard] = proxy
        return shard


def shard_of(cluster: Cluster, match: str) -> Shard | None:
    """The shard that holds, or last held, the lease of a match's partition."""
    address = cluster.owners().get(partition_of(match))
    return next((shard for shard in cluster.shards if shard.advertised == address), None)


def one_on_each_shard(cluster: Cluster, matches: Sequence[str]) -> list[str]:
    """In the order of `cluster.shards`."""
    by_shard = {shard_of(cluster, match): match for match in matches}
    assert by_shard.keys() >= set(cluster.shards), "the matches are not spread over every shard"
    return [by_shard[shard] for shard in cluster.shards]
