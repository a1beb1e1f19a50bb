// Package browser is the frame loop of a client that runs in a page. It is empty unless GOOS is js:
//
//	for range browser.Frames {
//		if err := c.Update(); err != nil {
//			log.Fatal(err) // the page shows it
//		}
//		draw(c.World())
//	}
package browser
