//go:build real

package features

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
)

// serveRegistry serves the packages in testdata/packages as an npm registry does, and aims npm at it.
func serveRegistry(w *world) error {
	folder := filepath.Join(w.scratch, "packages")
	if err := errors.Join(os.CopyFS(folder, os.DirFS("testdata/packages")), linkSystem(w, "npm", "npx")); err != nil {
		return err
	}
	if _, err := w.sh("cd ../packages; npm pack --silent --cache ../packing ./twice ./tidy"); err != nil {
		return err
	}
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	w.cleanups = append(w.cleanups, server.Close)
	mux.Handle("GET /-/", http.StripPrefix("/-/", http.FileServer(http.Dir(folder))))
	for name, programs := range map[string]object{"twice": {}, "tidy": {"tidy": "tidy.js"}} {
		tarball := server.URL + "/-/" + name + "-1.0.0.tgz"
		version := object{"name": name, "version": "1.0.0", "bin": programs, "dist": object{"tarball": tarball}}
		listing := object{"name": name, "dist-tags": object{"latest": "1.0.0"}, "versions": object{"1.0.0": version}}
		mux.HandleFunc("GET /"+name, func(response http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(response, encode(listing))
		})
	}
	w.env = append(w.env, "npm_config_registry="+server.URL, "npm_config_offline=false",
		"npm_config_fetch_retries=0", "npm_config_audit=false", "npm_config_update_notifier=false")
	return nil
}
