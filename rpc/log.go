package rpc

// Log holds the drops of a server or a client. Its counts are exact and its memory is bounded. It writes the first drop
// of each [Cause] to its logger, rejections and reports aside. It is safe for use from any goroutine.
type Log interface {
	// Counts returns how many calls each cause has had, echoes, reports and notices included.
	Counts() map[Cause]uint64
	// Recent returns the last 256 records, oldest first.
	Recent() []Drop
	// Subscribe calls fn with every record from now on. It runs on the goroutine of the world that made the record, so it
	// must not block; on a server with several rooms, it may run for several at once.
	Subscribe(fn func(Drop)) (stop func())
}
