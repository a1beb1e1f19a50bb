package tour

import (
	"fmt"

	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/inspect"
)

func Inspect(srv *replication.Server) error {
	page, err := inspect.Listen("localhost:7070", srv, nil)
	fmt.Println(page)
	return err
}
