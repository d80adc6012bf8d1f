"""One thing at a time changed from 2e6 x 9.4e6, against the faster peers."""

from bench.harness import Bench
from bench.match import PEERS, Workload, compare

WORKLOADS = [
    Workload("uniform sky", sky=("--sky", "uniform")),
    Workload("around a pole", sky=("--sky", "pole"), peers=PEERS[:2]),
    Workload("sorted by position", arrangement="sorted"),
    Workload("3,000 files each", arrangement="files"),
    Workload("1e3 x 9.4e6", rows=(1e3, 9.4e6)),
    Workload("9.4e6 x 1e3", rows=(9.4e6, 1e3)),
    Workload("9.4e6 x 9.4e6", rows=(9.4e6, 9.4e6)),
    Workload("2e7 x 9.4e7", rows=(2e7, 9.4e7)),
    Workload("0.1 arcsec", radius=0.1),
    Workload("2e5 x 9.4e5, 10 arcmin", rows=(2e5, 9.4e5), radius=600, peers=PEERS[:2]),
]


def run(bench: Bench) -> None:
    compare(bench, WORKLOADS)
