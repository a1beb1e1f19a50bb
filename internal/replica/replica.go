package replica

import (
	"fmt"

	"github.com/earshot-net/earshot/internal/catalog"
	"github.com/earshot-net/earshot/internal/state"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
)

// replica is the actor that one handle names. After its despawn it stays until the handle is used again, so that late datagrams
// can still be read.
type replica struct {
	header *world.Header // nil after the despawn
	id     world.ID
	rows   *catalog.Rows
	mirror state.Mirror
	glider *glider // nil unless it is interpolated

	spawned, updated, called uint64 // ticks; called is that of the last reliable call

	batch    uint64     // the last in which it had hooks
	watched  state.Mask // fields whose listeners need no further notice in that batch
	told     bool       // it has an ownership hook in that batch
	row      int32
	standing state.Standing
	left     world.Reason
}

func (c *Client) spawn(handle int, id world.ID, t *catalog.Type, key string, tick uint64) *replica {
	if c.rows[t.Index] == nil {
		c.rows[t.Index] = t.NewRows(c.router.Topics)
	}
	a := t.New()
	r := &replica{header: c.World.Insert(a, &t.Type, id, key), id: id, rows: c.rows[t.Index], mirror: state.NewMirror(&t.Layout), spawned: tick}
	r.row = r.rows.Add(a)
	if handle == len(c.handles) {
		c.handles = append(c.handles, nil)
	}
	c.handles[handle] = r
	c.batch.join(r)
	r.watched = t.Layout.Every // initial state is not a change
	c.batch.add(hook{kind: spawned, actor: r.header})
	return r
}

// stand gives a replica its new standing, clears the fields that go with the old one, and returns those that are new.
func (c *Client) stand(r *replica, standing state.Standing) (gained state.Mask) {
	const ownership = state.Owns | state.Possesses
	self, h, visible := c.World.Self, r.header, &r.rows.Type.Layout.Visible
	was := r.standing
	r.standing = standing
	if h.Possessed() {
		self.Pawn = nil
	}
	if h.Conn = nil; standing&state.Owns != 0 {
		h.Conn = self
	}
	if standing&state.Possesses != 0 {
		self.Pawn = h
	}
	if c.batch.join(r); (was^standing)&ownership != 0 && !r.told {
		r.told = true
		c.batch.add(hook{kind: ownershipChanged, actor: h})
	}
	lost := visible[was] &^ visible[standing] & r.rows.Type.Declared
	c.watch(r, lost)
	for i := range lost.Fields() {
		table, field := r.rows.Field(i)
		table.Zero(r.row, field)
	}
	return visible[standing] &^ visible[was]
}

// watch queues the notifications of fields that are about to change.
func (c *Client) watch(r *replica, fields state.Mask) {
	if fields &= r.rows.Type.Notify; fields == 0 {
		return
	}
	c.batch.join(r)
	for i := range (fields &^ r.watched).Fields() {
		table, field := r.rows.Field(i)
		if notify := table.Watch(r.row, field); notify != nil {
			c.batch.add(hook{kind: fieldChanged, actor: r.header, notify: notify})
		}
	}
	r.watched |= fields
}

// readUpdate reads an update, and applies it if it is wanted. It sets the fresh fields even if they seem unchanged.
func (c *Client) readUpdate(bits *wire.BitReader, r *replica, age state.Age, tick uint64, wanted bool, fresh state.Mask) {
	t, u := r.rows.Type, &c.update
	if !wanted {
		u.Read(bits, &t.Layout, nil, age, tick)
		return
	}
	if u.Read(bits, &t.Layout, &r.mirror, age, tick); bits.Bad() {
		return
	}
	r.updated = tick
	changed := r.mirror.Store(u, tick) | fresh&u.Fields
	c.watch(r, changed)
	for i := range (changed & t.Declared).Fields() {
		if t.Layout.Sized.Has(i) {
			c.value.Coder.Decode(u.Blob(i), wire.Trusted)
			c.value.Patch = u.Patched.Has(i)
		} else {
			c.value.Lanes.Unpack(u.Words(i))
		}
		if !c.apply(r, i) {
			return
		}
	}
	if t.Phase|t.Outcome != 0 {
		c.feel(r, changed, tick)
	}
}

// apply sets a field from c.value, and reports whether that was a valid one.
func (c *Client) apply(r *replica, i int) bool {
	table, field := r.rows.Field(i)
	err := table.Apply(r.row, field, &c.value)
	if t := r.rows.Type; err != nil {
		c.violated(fmt.Sprintf("bad value for %s.%s: %v", t.Name, t.Fields[i].Name, err))
	}
	return err == nil
}

// despawn frees the handle now. The actor leaves the world when its turn comes among the hooks.
func (c *Client) despawn(r *replica, reason world.Reason) {
	if t := r.rows.Type; reason == world.TornOff && t.Phase|t.Outcome != 0 {
		c.ground(r)
	}
	c.letGo(r)
	c.batch.add(hook{kind: despawned, actor: r.header, reason: reason})
	r.rows.Remove(r.row)
	r.header, r.mirror, r.left = nil, state.Mirror{}, reason
}
