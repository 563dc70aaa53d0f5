"""Work that runs in a worker: submission, the queue and the child process."""
