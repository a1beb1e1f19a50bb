package cluster

import "github.com/earshot-net/earshot/internal/placement"

// Pools counts the pools that a node knows of, once for each node that has them.
func Pools(n *Node) (pools int) {
	if t := n.n.current(); t != nil {
		for _, m := range n.n.members(t) {
			pools += len(m.Pools)
		}
	}
	return pools
}

// Placer returns a node as its server uses it.
func Placer(n *Node) placement.Fleet { return n.n }
