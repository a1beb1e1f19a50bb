package inspect

import (
	"fmt"

	"github.com/earshot-net/earshot/internal/inspectapi"
	"github.com/earshot-net/earshot/internal/router"
	"github.com/earshot-net/earshot/rpc"
)

func routingTable() (cells []inspectapi.Cell) {
	for _, row := range []struct {
		caller rpc.Side
		owner  rpc.Owner
	}{
		{rpc.OnServer, rpc.OwnerClient}, {rpc.OnServer, rpc.OwnerServer}, {rpc.OnServer, rpc.OwnerNone},
		{rpc.OnClient, rpc.OwnerCaller}, {rpc.OnClient, rpc.OwnerClient}, {rpc.OnClient, rpc.OwnerServer}, {rpc.OnClient, rpc.OwnerNone},
	} {
		for kind := rpc.Server; kind <= rpc.Multicast; kind++ {
			cells = append(cells, cell(row.caller, row.owner, kind))
		}
	}
	return cells
}

func cell(caller rpc.Side, owner rpc.Owner, kind rpc.Kind) inspectapi.Cell {
	c := inspectapi.Cell{Caller: caller.String(), Owner: owner.String(), Kind: kind.String()}
	if caller == rpc.OnClient && owner == rpc.OwnerClient {
		c.Owner = "another client"
	}
	target, _ := rpc.Route(caller, owner, kind)
	switch c.Outcome = [...]string{
		rpc.Nowhere: "dropped", rpc.Here: "server", rpc.ToServer: "server", rpc.ToOwner: "that client", rpc.ToEveryone: "server and relevant clients",
	}[target]; {
	case target == rpc.Here && caller == rpc.OnClient:
		c.Outcome = "caller only"
	case owner == rpc.OwnerUnknown && (target == rpc.Nowhere || caller == rpc.OnServer && kind == rpc.Client):
		c.Outcome = ""
	}
	return c
}

// cellOf returns the cell that a call fell in, or nil.
func cellOf(d *rpc.Drop) *inspectapi.Cell {
	if d.Kind == 0 {
		return nil
	}
	owner := d.Owner
	if d.Anyone && d.Caller == rpc.OnClient {
		owner = rpc.OwnerCaller
	}
	c := cell(d.Caller, owner, d.Kind)
	c.Anyone = d.Anyone
	c.Decided = d.Reason == rpc.NotOwner || d.Reason == rpc.NoOwningConnection || d.Reason == rpc.WrongDirection || d.Reason.Notice()
	if target, _ := rpc.Route(d.Caller, owner, d.Kind); d.Reason == rpc.NotOwner && target != rpc.Nowhere {
		c = cell(d.Caller, rpc.OwnerUnknown, d.Kind) // it has become the caller's since the client decided
		c.Decided = true
	}
	return &c
}

// chain lists an actor and its owners.
func chain(of rpc.Link, owners []rpc.Link, top rpc.Owner, conn uint64) []inspectapi.Link {
	if top == rpc.OwnerUnknown {
		return []inspectapi.Link{}
	}
	links := []inspectapi.Link{{Label: of.String(), Actor: uint64(of.Actor)}}
	for _, l := range owners {
		links = append(links, inspectapi.Link{Label: l.String(), Actor: uint64(l.Actor)})
	}
	if len(owners) == router.MaxChain {
		links = append(links, inspectapi.Link{Label: "…"})
	}
	switch top {
	case rpc.OwnerNone:
		return append(links, inspectapi.Link{Label: "nobody"})
	case rpc.OwnerServer:
		return append(links, inspectapi.Link{Label: "server"})
	default:
		return append(links, inspectapi.Link{Label: fmt.Sprintf("conn %d", conn), Conn: conn})
	}
}
