/** What one broker's processes have done, for the run's metrics. No rule reads it. */
export class Usage {
  requests = 0;
  /** The time for which the network threads of each listener, and the I/O threads, were busy. */
  plaintextBusyUs = 0;
  tlsBusyUs = 0;
  ioBusyUs = 0;
  longestRequestQueue = 0;
  /** Record bytes that it has sent in fetch responses, and how many of those went to followers. */
  fetchedBytes = 0;
  replicatedBytes = 0;
  /** Of the fetched bytes: those that were not in the page cache, and those copied into or out of the process. */
  coldBytes = 0;
  copiedBytes = 0;
  recompressedBatches = 0;
}

/** What producers have put on the wire, counting a batch each time that it is sent. No rule reads it. */
export class ProducerUsage {
  records = 0;
  batches = 0;
  bytes = 0;
  rawBytes = 0;
}
