package wire_test

import (
	"bytes"
	"errors"
	"flag"
	"math"
	"os"
	"testing"

	"pgregory.net/rapid"

	"github.com/earshot-net/earshot/internal/wire"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func TestBitsComeBackAsWritten(t *testing.T) {
	type item struct {
		Signed   int64
		Unsigned uint64
		Small    uint16
		Blob     []byte
	}
	rapid.Check(t, func(t *rapid.T) {
		items := append(rapid.SliceOf(rapid.Make[item]()).Draw(t, "items"), item{math.MinInt64, math.MaxUint64, 0, nil})
		var w, shifted wire.BitWriter
		for _, it := range items {
			w.Int(it.Signed)
			w.Uint(it.Unsigned)
			w.Small(uint64(it.Small))
			w.Blob(it.Blob)
		}
		length := w.Len()
		shifted.Bits(5, 3)
		shifted.Copy(w.Finish(), length)

		var r wire.BitReader
		r.Reset(shifted.Finish())
		r.Bits(3)
		for _, it := range items {
			if r.Int() != it.Signed || r.Uint() != it.Unsigned || r.Small() != uint64(it.Small) || !bytes.Equal(r.Blob(nil), it.Blob) {
				t.Fatalf("%+v came back changed", it)
			}
		}
		if r.Bad() || !r.Done() {
			t.Fatal("the reader did not end with the input")
		}
		if r.Small(); !r.Bad() {
			t.Fatal("read past the end")
		}
	})
}

func TestAWindowRemembersTheLast65(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var w wire.Window
		seen, newest := map[uint64]bool{}, uint64(0)
		for _, seq := range rapid.SliceOf(rapid.Uint64Range(1, 300)).Draw(t, "seqs") {
			want := !seen[seq] && seq+64 >= newest
			if w.Add(seq) != want {
				t.Fatalf("Add(%d) is not %v", seq, want)
			}
			seen[seq], newest = seen[seq] || want, max(newest, seq)
			for s := uint64(1); s <= 300; s++ {
				if w.Has(s) != (seen[s] && s+64 >= newest) {
					t.Fatalf("Has(%d) is wrong", s)
				}
			}
		}
	})
}

// These are the inputs on which msgpack's own decoder allocates gigabytes, overflows its stack or changes a value.
func TestTheCoderRefusesWhatMsgpackWouldLetThrough(t *testing.T) {
	integer := func(c *wire.Coder) { c.Int(new(int64)) }
	var nested func(c *wire.Coder)
	nested = func(c *wire.Coder) {
		for range c.OpenSlice(0, 1) {
			nested(c)
		}
		c.Close()
	}
	for name, test := range map[string]struct {
		data []byte
		read func(*wire.Coder)
	}{
		"a huge array":              {[]byte{0xdd, 0xff, 0xff, 0xff, 0xff}, nested},
		"a huge map":                {[]byte{0xdf, 0x7f, 0xff, 0xff, 0xff}, func(c *wire.Coder) { c.OpenMap(0, 2) }},
		"a huge string":             {[]byte{0xdb, 0x7f, 0xff, 0xff, 0xff}, func(c *wire.Coder) { c.String(new(string)) }},
		"lengths that share bytes":  {[]byte{0x94, 0x93, 0xc0, 0xc0, 0xc0}, func(c *wire.Coder) { c.OpenSlice(0, 1); c.OpenSlice(0, 1) }},
		"deep nesting":              {append(bytes.Repeat([]byte{0x91}, 4), 0xc0), nested},
		"nil for a number":          {[]byte{0xc0}, integer},
		"a signed overflow":         {[]byte{0xcf, 0xff, 0, 0, 0, 0, 0, 0, 0}, integer},
		"a negative unsigned value": {[]byte{0xff}, func(c *wire.Coder) { c.Uint(new(uint64)) }},
		"trailing bytes":            {[]byte{1, 2}, integer},
		"a cut-off number":          {[]byte{0xcd, 1}, integer},
	} {
		c := wire.NewCoder()
		c.Decode(test.data, wire.Rules{Nesting: 4})
		if test.read(c); name != "trailing bytes" && !c.Failed() || c.Finish() == nil {
			t.Errorf("%s was accepted", name)
		} else if errors.Is(c.Finish(), wire.ErrTooDeep) != (name == "deep nesting") {
			t.Errorf("%s gave %v", name, c.Finish())
		}
	}
}
