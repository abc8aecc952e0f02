"""Several machines, on Dask distributed. Dask is imported only once a cluster is asked for."""

from hedgerow.cluster.scanning import ClusterScanner
from hedgerow.cluster.workers import connect, spread

__all__ = ["ClusterScanner", "connect", "spread"]
