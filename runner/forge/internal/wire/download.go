package wire

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/loop/loop/runner/forge"
)

const maxDownloadBytes = 256 << 20

// Download reads a file at an address that the API gave, which may be on any host. It sends no token, and follows no
// further redirect. The address is signed, and so no error has more of it than its host.
func Download(ctx context.Context, api, address *url.URL, read func(io.Reader) error) error {
	address = api.ResolveReference(address)
	failed := func(why string) error {
		return &forge.Error{Code: forge.Failed, Message: fmt.Sprintf("%.100s %s", address.Host, why)}
	}
	if address.Scheme != "https" && address.Scheme != api.Scheme {
		return failed("is not reached by https")
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	r, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return failed("is not an address")
	}
	r.Header.Set("User-Agent", "loop")
	answer, err := http.DefaultTransport.RoundTrip(r)
	if err != nil {
		return failed("cannot be reached: " + err.Error())
	}
	defer answer.Body.Close()
	if answer.StatusCode != http.StatusOK {
		return failed(fmt.Sprint("answers ", answer.StatusCode))
	}
	if err := read(http.MaxBytesReader(nil, answer.Body, maxDownloadBytes)); err != nil {
		return failed("did not give all of the file: " + err.Error())
	}
	return nil
}
