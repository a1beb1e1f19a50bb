//go:build !client

package sink

import "github.com/earshot-net/earshot/rpc"

//rpc:server
func (s *Sink) hide(_ rpc.Call, n int8) error {
	if n%2 != 0 {
		return ErrOdd
	}
	s.hidden = n
	return nil
}

//rpc:server
func (s *Sink) reveal(rpc.Call) (int8, error) {
	if s.hidden == 0 {
		return 0, rpc.Reject("nothing hidden")
	}
	return s.hidden, nil
}
