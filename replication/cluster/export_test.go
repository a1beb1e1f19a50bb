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

// Key returns the key of a claim on a room's name.
func Key(name string) string { return keyOf("room", name) }

// Claimed reports whether a node has a claim on a name, from this term or an earlier one.
func Claimed(n *Node, name string) bool {
	n.n.names.mu.Lock()
	defer n.n.names.mu.Unlock()
	_, claimed := n.n.names.claims[name]
	return claimed
}
