// Package rpc says where a call runs, and why one did not.
//
// A handler is an unexported method of an actor that takes a [Call] first and is marked //rpc:server, //rpc:client,
// //rpc:remote or //rpc:multicast. "earshot gen" writes a stub for it. [Route] decides where each call of the stub
// runs, and every call that does not run leaves a [Drop] in a [Log].
package rpc

// Kind is a method's direction.
type Kind uint8

// The kinds of call.
const (
	Server    Kind = iota + 1 // from the owning client to the server
	Client                    // from the server to the owning client
	Remote                    // from either of those to the other
	Multicast                 // from the server to itself and every client that holds the actor
)

func (k Kind) String() string { return [...]string{"", "Server", "Client", "Remote", "Multicast"}[k] }

// Side is the server or a client.
type Side uint8

// The sides.
const (
	OnServer Side = iota
	OnClient
)

func (s Side) String() string { return [...]string{"server", "client"}[s] }

// Owner is an actor's owning connection, as seen from a call.
type Owner uint8

// The owners.
const (
	OwnerUnknown Owner = iota // not the caller, which is all that a client can tell; or there is no such actor
	OwnerNone
	OwnerServer
	OwnerCaller // the client that calls
	OwnerClient // a client that is not the caller
)

func (o Owner) String() string {
	return [...]string{"unknown", "none", "server", "the caller", "a client"}[o]
}

// Target is where a call runs.
type Target uint8

// The targets.
const (
	Nowhere    Target = iota
	Here              // where it was called, at once
	ToServer          // from a client
	ToOwner           // on the owning client
	ToEveryone        // on the server at once, and on the relevant clients
)

// Route is the routing table. The caller consults it before sending, and the server again on receipt.
// The Reason is why a call goes Nowhere, or a notice for one that stays Here by what is usually a slip, or else zero.
func Route(caller Side, owner Owner, kind Kind) (Target, Reason) {
	if caller == OnServer {
		switch {
		case kind == Server:
			return Here, 0
		case kind == Multicast:
			return ToEveryone, 0
		case owner == OwnerClient:
			return ToOwner, 0
		case kind == Remote:
			return Nowhere, NoOwningConnection
		case owner == OwnerServer:
			return Here, 0
		default:
			return Here, UnownedClientCall
		}
	}
	switch {
	case kind == Client:
		return Here, 0
	case kind == Multicast:
		return Here, LocalMulticast
	case owner == OwnerCaller:
		return ToServer, 0
	case owner == OwnerNone || owner == OwnerServer:
		return Nowhere, NoOwningConnection
	default:
		return Nowhere, NotOwner
	}
}
