//go:build !client

package sink

import "github.com/earshot-net/earshot/rpc"

//rpc:server
func (s *Sink) hide(_ rpc.Call, n int8) error {
	s.hidden = n
	return nil
}

//rpc:server
func (s *Sink) reveal(rpc.Call) (int8, error) { return s.hidden, nil }
