package wire

// Call is a call as it travels, in either direction.
type Call struct {
	// Target is the actor: its id from a client, and its handle from the server.
	Target uint64
	Method int
	// ReplyID is 0 for a call without a reply.
	ReplyID uint64
	Args    []byte
}

// Append encodes c.
func (c *Call) Append(b []byte) []byte { return c.AppendBody(AppendUint(b, c.Target)) }

// AppendBody encodes what follows the target, which is the same for every recipient of a multicast.
func (c *Call) AppendBody(b []byte) []byte {
	if c.ReplyID == 0 {
		b = AppendUint(b, c.Method<<1)
	} else {
		b = AppendUint(AppendUint(b, c.Method<<1|1), c.ReplyID)
	}
	return AppendBlob(b, c.Args)
}

// Read decodes c, whose Args then share r's bytes.
func (c *Call) Read(r *Reader) {
	c.ReadHead(r)
	c.Args = r.Blob()
}

// ReadHead decodes all but the arguments.
func (c *Call) ReadHead(r *Reader) {
	c.Target, c.ReplyID = r.Uint(), 0
	method := r.Index()
	if c.Method = method >> 1; method&1 != 0 {
		if c.ReplyID = r.Uint(); c.ReplyID == 0 {
			r.fail()
		}
	}
}

// Failure is what a caller is told of a drop.
type Failure struct {
	Reason uint8  // an rpc.Reason; 0 for success
	Code   string // of a rejection
}

// MaxCode bounds a Failure's Code.
const MaxCode = 256

func readCode(r *Reader) string {
	code := r.Blob()
	if len(code) > MaxCode {
		r.fail()
		return ""
	}
	return string(code)
}

// Reply answers a call.
type Reply struct {
	ID      uint64
	Failure Failure
	Value   []byte
}

// Append encodes p.
func (p *Reply) Append(b []byte) []byte {
	b = append(AppendUint(b, p.ID), p.Failure.Reason)
	if p.Failure.Reason != 0 {
		return AppendBlob(b, p.Failure.Code)
	}
	return AppendBlob(b, p.Value)
}

// Read decodes p, whose Value then shares r's bytes.
func (p *Reply) Read(r *Reader) {
	*p = Reply{ID: r.Uint(), Failure: Failure{Reason: r.Byte()}}
	if p.Failure.Reason != 0 {
		p.Failure.Code = readCode(r)
	} else {
		p.Value = r.Blob()
	}
}

// Echo tells a client of calls that the server dropped.
type Echo struct {
	Actor uint64
	// Type is one more than the type's index, or 0 if the client never saw the actor.
	Type    int
	Method  int
	Failure Failure
	Count   int
}

// Append encodes e.
func (e *Echo) Append(b []byte) []byte {
	b = AppendUint(AppendUint(AppendUint(b, e.Actor), e.Type), e.Method)
	return AppendUint(AppendBlob(append(b, e.Failure.Reason), e.Failure.Code), e.Count)
}

// Read decodes e.
func (e *Echo) Read(r *Reader) {
	*e = Echo{Actor: r.Uint(), Type: r.Index(), Method: r.Index(), Failure: Failure{r.Byte(), readCode(r)}, Count: r.Index()}
}
