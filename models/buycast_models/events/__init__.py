"""The shape of events in memory: records, customers' histories, and a log read in partitions."""
