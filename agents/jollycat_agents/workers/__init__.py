"""Running games elsewhere: in an agent's own process, in local workers, or on a Dask cluster."""
