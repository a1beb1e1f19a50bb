package wire

import "time"

// WindowSpan is how far behind its newest number a Window reaches.
const WindowSpan = 64

// Window is a set of recent sequence numbers, which count from 1.
type Window struct {
	Newest uint64
	// Missing has bit i set if Newest-1-i is not in the set.
	Missing uint64
}

// Has reports whether seq is known to be in the set.
func (w Window) Has(seq uint64) bool {
	behind := w.Newest - seq
	return seq <= w.Newest && (behind == 0 || behind <= WindowSpan && w.Missing>>(behind-1)&1 == 0)
}

// Add adds seq. It reports false if seq was there, or is too old to tell.
func (w *Window) Add(seq uint64) bool {
	if seq > w.Newest {
		ahead := seq - w.Newest
		w.Newest, w.Missing = seq, w.Missing<<ahead|(1<<(ahead-1)-1)
		return true
	}
	if behind := w.Newest - seq; behind > WindowSpan || w.Has(seq) {
		return false
	}
	w.Missing &^= 1 << (w.Newest - seq - 1)
	return true
}

// Down is the header of a server's datagram. That many Calls follow, and then actors' updates as bits.
type Down struct {
	Epoch, Seq, Tick uint64
	// Age is that of the updates which do not give their own.
	Age   uint8
	Calls int
}

// MaxDownHeader is the most bytes that a Down takes.
const MaxDownHeader = 33

// Append encodes d.
func (d *Down) Append(b []byte) []byte {
	b = AppendUint(AppendUint(AppendUint(b, d.Epoch), d.Seq), d.Tick)
	return AppendUint(append(b, d.Age), d.Calls)
}

// Read decodes d.
func (d *Down) Read(r *Reader) {
	*d = Down{Epoch: r.Uint(), Seq: r.Uint(), Tick: r.Uint(), Age: r.Byte(), Calls: r.Index()}
}

// Up is the header of a client's datagram. Calls follow, each after one more than the count of reliable calls made before
// it. A zero in place of that is followed by Inputs.
type Up struct {
	Epoch, Seq uint64
	// Applied acknowledges the server's datagrams.
	Applied Window
}

// MaxUpHeader is the most bytes that an Up takes.
const MaxUpHeader = 40

// Append encodes u.
func (u *Up) Append(b []byte) []byte {
	return AppendUint(AppendUint(AppendUint(AppendUint(b, u.Epoch), u.Seq), u.Applied.Newest), u.Applied.Missing)
}

// Read decodes u.
func (u *Up) Read(r *Reader) {
	*u = Up{Epoch: r.Uint(), Seq: r.Uint(), Applied: Window{r.Uint(), r.Uint()}}
}

// MaxReceipt is the most bytes that a receipt takes.
const MaxReceipt = 11

// AppendReceipt encodes a datagram that confirms so many bytes of the stream. Its first byte is no room's epoch.
func AppendReceipt(b []byte, received uint64) []byte { return AppendUint(append(b, 0), received) }

// ReadReceipt decodes a datagram, if it is a receipt.
func ReadReceipt(datagram []byte) (received uint64, ok bool) {
	r := NewReader(datagram)
	epoch, received := r.Byte(), r.Uint()
	return received, epoch == 0 && !r.Bad() && !r.More()
}

// AppendPath encodes a datagram that tells a browser its round trip. It is one number longer than a receipt.
func AppendPath(b []byte, p Path) []byte {
	return AppendUint(AppendUint(append(b, 0), uint64(p.RTT.Microseconds())), uint64(p.MinRTT.Microseconds()))
}

// ReadPath decodes a datagram into p, if it is one of those.
func ReadPath(datagram []byte, p *Path) bool {
	r := NewReader(datagram)
	epoch, rtt, least := r.Byte(), r.Index(), r.Index()
	if epoch != 0 || r.Bad() || r.More() {
		return false
	}
	p.RTT, p.MinRTT = time.Duration(rtt)*time.Microsecond, time.Duration(least)*time.Microsecond
	return true
}

// InEpoch reports whether a datagram is for a stay in a room. Epochs count from 1.
func InEpoch(datagram []byte, epoch uint64) bool {
	r := NewReader(datagram)
	return r.Uint() == epoch
}
