//go:build unix

package cluster_test

import (
	"syscall"
	"testing"
	"time"

	"github.com/earshot-net/earshot/replication"
)

func TestAFrozenNodeLosesItsNamesAndComesBack(t *testing.T) {
	_, nodes := startFleet(t, time.Minute)
	frozen := nodes[1]
	room := "/" + partyOn(t, frozen, replication.ClientOptions{}).Room().Name
	must(t, frozen.Process.Signal(syscall.SIGSTOP))
	enterOnceItCan(t, nodes[0].url+"/duel")
	successor := enterOnceItCan(t, nodes[2].url+room)

	must(t, frozen.Process.Signal(syscall.SIGCONT))
	equal(t, "the node that has the name as it wakes", enterOnceItCan(t, frozen.url+room).node(), successor.node())
	nodes[0].await("/knows", "200 3")
	equal(t, "its own room", enterOnceItCan(t, nodes[0].url+"/"+frozen.world()).node(), frozen.number)
}
