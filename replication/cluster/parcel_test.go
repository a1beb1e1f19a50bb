package cluster

import (
	"reflect"
	"testing"
	"time"

	"github.com/earshot-net/earshot/internal/world"
)

// class can be written as text, for a log, and not read back.
type class int

func (class) MarshalText() ([]byte, error) { return []byte("wizard"), nil }

// stamped has the methods of its time, which know nothing of its gold.
type stamped struct {
	time.Time
	gold int
}

func crosses[T any](t *testing.T, value T) {
	t.Helper()
	parcel, err := new(node).Pack(value)
	if err != nil {
		t.Fatal(err)
	}
	var got T
	if err := arrived(parcel).(*world.Parcel).Open(parcel.Data, &got); err != nil || !reflect.DeepEqual(got, value) {
		t.Errorf("%#v has arrived as %#v, with the error %v", value, got, err)
	}
}

func TestAValuesMethodsLoseNothingOfIt(t *testing.T) {
	crosses(t, stamped{time.Unix(5, 0), 7})
	crosses(t, class(3))
	crosses(t, map[class][]class{1: {2}})
	crosses(t, map[[2]int]time.Duration{{1, 2}: 3})
}
