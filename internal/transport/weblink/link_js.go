package weblink

import (
	"context"
	"slices"
	"sync"
	"syscall/js"
	"time"

	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/wire"
)

const (
	// inboxLimit is how far the stream is read ahead of the game. Past it, QUIC's flow control holds the server back.
	inboxLimit = 1 << 20
	// linger is how long a closing link waits for the server to read to the end of its stream.
	linger = 5 * time.Second
)

// link needs no locks: WebAssembly has one thread, and nothing here waits while it changes a field.
type link struct {
	*transport.Mailbox
	session, stream, datagrams js.Value // the last two are writers

	path    wire.Path
	queued  int
	writes  []write // that the browser has not taken yet
	wrote   chan struct{}
	drained chan struct{}
	ended   context.Context
	end     context.CancelFunc
	closed  bool
	done    chan struct{}
}

type write struct {
	promise js.Value
	size    int
}

func start(session, stream js.Value) *link {
	datagrams := session.Get("datagrams")
	// The browser keeps only the last datagram unless it is told otherwise. The second name is the newer one.
	datagrams.Set("incomingHighWaterMark", 256)
	datagrams.Set("incomingMaxBufferedDatagrams", 256)
	// And it sends one at a time, which on a busy page is one in a frame.
	datagrams.Set("outgoingHighWaterMark", 256)
	datagrams.Set("outgoingMaxBufferedDatagrams", 256)
	datagrams.Set("outgoingMaxAge", 250)
	writable := datagrams.Get("writable")
	if writable.IsUndefined() {
		writable = datagrams.Call("createWritable")
	}
	l := &link{
		Mailbox: transport.NewMailbox(), session: session, stream: stream.Get("writable").Call("getWriter"), datagrams: writable.Call("getWriter"),
		wrote: make(chan struct{}, 1), drained: make(chan struct{}, 1), done: make(chan struct{}),
	}
	l.ended, l.end = context.WithCancel(context.Background())

	// A page that is closed, or left for another, has left the game. Otherwise its player would stand about until the grace period ends.
	leave := js.FuncOf(func(js.Value, []js.Value) any {
		l.hangUp(wire.End{Reason: wire.Left})
		return nil
	})
	js.Global().Call("addEventListener", "pagehide", leave)

	var workers sync.WaitGroup
	workers.Go(func() { l.readStream(stream.Get("readable")) })
	workers.Go(func() { _ = read(datagrams.Get("readable"), l.takeDatagram) }) // the stream reports the end
	workers.Go(l.countWrites)
	go func() {
		workers.Wait()
		js.Global().Call("removeEventListener", "pagehide", leave)
		leave.Release()
		close(l.done)
	}()
	return l
}

// read passes on each chunk of a ReadableStream, and returns nil at its end.
func read(readable js.Value, take func([]byte)) error {
	w, reader := newWaiter(), readable.Call("getReader")
	defer w.release()
	for buffer := []byte(nil); ; take(buffer) {
		chunk, err := w.wait(reader.Call("read"))
		if err != nil || chunk.Get("done").Bool() {
			return err
		}
		value := chunk.Get("value")
		size := value.Length()
		buffer = slices.Grow(buffer[:0], size)[:size]
		js.CopyBytesToGo(buffer, value)
	}
}

func (l *link) readStream(readable js.Value) {
	end := wire.End{Reason: wire.LinkLost, Detail: "the stream ended"}
	if err := read(readable, func(data []byte) {
		for l.Put(&wire.Batch{Stream: data}, time.Now()); l.Mailbox.Queued() >= inboxLimit && !l.closed && l.ended.Err() == nil; {
			select {
			case <-l.drained:
			case <-l.ended.Done():
			}
		}
	}); err != nil {
		end.Detail = err.Error()
	}
	l.hangUp(end)
}

func (l *link) takeDatagram(data []byte) {
	if !wire.ReadPath(data, &l.path) {
		var arrived wire.Batch
		arrived.Datagrams.Add(data)
		l.Put(&arrived, time.Now())
	}
}

func (l *link) countWrites() {
	w := newWaiter()
	defer w.release()
	for l.ended.Err() == nil {
		for ; len(l.writes) > 0; l.writes = l.writes[1:] {
			_, _ = w.wait(l.writes[0].promise) // the stream's reader reports the end
			l.queued -= l.writes[0].size
		}
		select {
		case <-l.wrote:
		case <-l.ended.Done():
		}
	}
}

func (l *link) hangUp(end wire.End) {
	if l.End(end); l.ended.Err() == nil {
		l.end()
		_ = try(func() { l.session.Call("close", map[string]any{"closeCode": int(end.Reason), "reason": end.Brief()}) }) // it may be closed
	}
}

func (l *link) Send(b *wire.Batch) {
	if l.closed || l.ended.Err() != nil {
		return
	}
	for datagram := range b.Datagrams.All {
		l.datagrams.Call("write", toJS(datagram)).Call("catch", ignore)
	}
	if len(b.Stream) > 0 {
		promise := l.stream.Call("write", toJS(b.Stream)).Call("catch", ignore)
		l.writes, l.queued = append(l.writes, write{promise, len(b.Stream)}), l.queued+len(b.Stream)
		transport.Signal(l.wrote)
	}
}

func (l *link) Receive(in *wire.Inbox) {
	if l.Mailbox.Queued() >= inboxLimit {
		defer transport.Signal(l.drained)
	}
	l.Mailbox.Receive(in)
}

func (l *link) Queued() int           { return l.queued }
func (l *link) Path() wire.Path       { return l.path }
func (l *link) Done() <-chan struct{} { return l.done }

func (l *link) Close(end wire.End) {
	if l.closed {
		return
	}
	l.closed = true
	l.End(end)
	transport.Signal(l.drained)
	l.stream.Call("close").Call("catch", ignore)
	timer := time.AfterFunc(linger, func() { l.hangUp(end) })
	context.AfterFunc(l.ended, func() { timer.Stop() })
}
