package actor

import "github.com/earshot-net/earshot/internal/world"

// Owner is what can own an actor: a *[Conn], another [Actor], [Server], or nil for nobody.
type Owner interface{ canOwn() }

type server uint8

// Server is the server, as an [Owner].
const Server = server(0)

func (server) canOwn() {}
func (*Conn) canOwn()  {}
func (*Base) canOwn()  {}

// ErrCycle is the cause of a refused owner or attachment that would lead back to the actor itself.
var ErrCycle = world.ErrCycle

// SetOwner changes an actor's owner. The connection at the top of the chain of owners may make Server calls on it, gets
// its Client calls and owner-only fields, and always sees it. SetOwner refuses a cycle, and an owner that is not in the
// actor's room. Server only.
func SetOwner(a Actor, owner Owner) error {
	var o world.Owner
	switch owner := owner.(type) {
	case server:
		o.Server = true
	case *Conn:
		o.Conn = owner.inner()
	case Actor:
		o.Actor = world.HeaderOrNil(owner)
	}
	return world.HeaderOf(a).SetOwner(o)
}

// OwnerOf returns an actor's direct owner. Clients are not told the chain, so on a client it is nil.
func OwnerOf(a Actor) Owner {
	switch o := world.HeaderOf(a).Ties().Owner; {
	case o.Server:
		return Server
	case o.Conn != nil:
		return connOf(o.Conn)
	default:
		owner, _ := as[Actor](o.Actor)
		return owner
	}
}

// OwningConn returns the connection at the top of the actor's owner chain, or nil.
// A client sees only its own connection here.
func (b *Base) OwningConn() *Conn { return connOf(b.inner().Conn) }

// Mine reports whether this is a replica that its client owns.
func (b *Base) Mine() bool {
	h := b.inner()
	return h.Conn != nil && h.Conn == h.World.Self
}

// OnOwnership calls fn on a client when it gains or loses a T, or takes or gives up possession of one; Mine and Role
// tell which. An actor that is the client's when it spawns counts as gained. One that despawns does not count as lost.
func OnOwnership[T Actor](w *World, fn func(T)) (stop func()) {
	return w.inner().Hooks.Ownership.Add(only(fn))
}

// SetTeam puts an actor on a team, whose connections get its "team" fields. With team 0, the default, it has its
// owner's. Server only.
func SetTeam(a Actor, team int) { world.HeaderOf(a).SetTeam(team) }
