package browsertest_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/earshot-net/earshot/internal/browsertest"
)

// recorder keeps the errors that would have failed a test.
type recorder struct {
	*testing.T
	errors *string
}

func (r recorder) Errorf(format string, args ...any) { *r.errors += fmt.Sprintf(format, args...) }

func TestAnExceptionOrAPolicyViolationFailsTheTest(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", "style-src 'none'")
		fmt.Fprint(w, `<!doctype html><p style="color: red">hello</p><script>throw new Error("broken")</script>`)
	}))
	defer site.Close()

	var errors string
	t.Run("page", func(page *testing.T) {
		t.Cleanup(func() {
			if !page.Skipped() && (!strings.Contains(errors, "broken") || !strings.Contains(errors, "Content Security Policy")) {
				t.Errorf("got %q", errors)
			}
		})
		browsertest.Start(recorder{page, &errors}).Open(site.URL).WaitText("p", "hello")
	})
}
