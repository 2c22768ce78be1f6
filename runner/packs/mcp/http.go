package mcp

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// maxResponseBytes is the SDK's bound on a message over stdio. Over HTTP it has none.
const maxResponseBytes = sdk.DefaultMaxLineLength

func dialHTTP(s Server) (connection, error) {
	endpoint, err := url.Parse(s.URL)
	if err != nil || !slices.Contains([]string{"http", "https"}, endpoint.Scheme) || endpoint.Hostname() == "" {
		return connection{}, errors.New("a server's url must begin with https:// or http://, and a host")
	}
	header, err := headerOf(s.Headers)
	if err != nil {
		return connection{}, err
	}
	connections := &http.Transport{Proxy: http.ProxyFromEnvironment}
	return connection{
		transport: &sdk.StreamableClientTransport{
			Endpoint:             s.URL,
			HTTPClient:           &http.Client{Transport: origin{endpoint, header, connections}},
			DisableStandaloneSSE: true, // The client listens only for answers.
		},
		close:   connections.CloseIdleConnections,
		explain: func(err error) error { return err },
	}, nil
}

func headerOf(variables map[string]string) (http.Header, error) {
	header := http.Header{}
	for name, variable := range variables {
		value := strings.TrimSpace(os.Getenv(variable))
		if value == "" { // The variable goes unnamed, in case a secret was written in its place.
			return nil, fmt.Errorf("the header %s needs the name of a variable that is set", name)
		}
		if strings.EqualFold(name, "Authorization") && !strings.Contains(value, " ") {
			value = "Bearer " + value
		}
		header.Set(name, value)
	}
	return header, nil
}

// An origin is the one place that requests may go, redirected or not, since each carries its headers.
type origin struct {
	url    *url.URL
	header http.Header
	next   http.RoundTripper
}

func (o origin) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != o.url.Scheme || request.URL.Host != o.url.Host {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, errors.New("a redirect to another origin is not followed")
	}
	request = request.Clone(request.Context())
	maps.Copy(request.Header, o.header)
	response, err := o.next.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxResponseBytes)
	}
	return response, err
}
