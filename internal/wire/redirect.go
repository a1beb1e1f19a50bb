package wire

// Endpoint says how to reach and verify a server.
type Endpoint struct {
	Address, Fingerprint string
	// Web is its URL for WebTransport, or empty if it takes no browsers. Hashes are its certificates', with spaces between.
	Web, Hashes string
}

// leastEndpoint is the fewest bytes that an Endpoint takes.
const leastEndpoint = 4

func (e *Endpoint) code(c *Coder) {
	c.String(&e.Address)
	c.String(&e.Fingerprint)
	c.String(&e.Web)
	c.String(&e.Hashes)
}

// Redirect sends a client to another server, which holds a seat for the bearer of the ticket.
type Redirect struct {
	To     Endpoint
	Ticket string
}

func (r *Redirect) code(c *Coder) {
	r.To.code(c)
	c.String(&r.Ticket)
}
