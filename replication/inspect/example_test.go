package inspect_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/earshot-net/earshot/docs/tour/game"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/inspect"
)

func ExampleListen() {
	srv, err := replication.Listen("localhost:0", game.Schema(), nil)
	if err != nil {
		log.Fatal(err)
	}
	page, err := inspect.Listen("localhost:0", srv, nil)
	fmt.Println(strings.HasPrefix(page, "http://"), err, srv.Close())
	// Output: true <nil> <nil>
}
