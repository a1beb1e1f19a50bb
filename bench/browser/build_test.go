package browser_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"testing"

	"github.com/earshot-net/earshot/internal/webbuild"
)

func build(b *testing.B, program string) {
	site, err := webbuild.Build(b.Context(), program)
	must(b, err)
	b.StopTimer()
	defer b.StartTimer()
	compressed := site[webbuild.Program].Data
	r, err := gzip.NewReader(bytes.NewReader(compressed))
	must(b, err)
	size, err := io.Copy(io.Discard, r)
	must(b, err)
	b.ReportMetric(float64(size)/1e6, "wasm-MB")
	b.ReportMetric(float64(len(compressed))/1e6, "gzip-MB")
}

func BenchmarkBuild(b *testing.B) {
	for _, game := range [][2]string{{"starter", "../../internal/starter/template/browser"}, {"shooter", shooter}} {
		b.Run(game[0]+"/cold", func(b *testing.B) {
			for b.Loop() {
				b.Setenv("GOCACHE", b.TempDir())
				build(b, game[1])
			}
		})
		b.Run(game[0]+"/warm", func(b *testing.B) {
			build(b, game[1])
			for b.Loop() {
				build(b, game[1])
			}
		})
	}
}
