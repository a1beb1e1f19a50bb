//go:build !client

package sink

import "testing"

func TestHandlersBehindABuildTagRun(t *testing.T) {
	g := newGame(t)
	must(t, g.replica.ServerHide(42))
	if n, err := await(g, g.replica.ServerReveal); n != 42 || err != nil {
		t.Errorf("revealed %d, %v", n, err)
	}
}
