package inspectclient

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"unicode"
)

// TokenVariable is the environment variable for a token that is not in the address.
const TokenVariable = "EARSHOT_INSPECT_TOKEN"

const addressForms = "give host:port, :port, or the URL that inspect.Listen returns"

// parseAddress returns the URL that the API is below, and the token if the address has one. No error shows a token.
func parseAddress(address string) (base *url.URL, token string, err error) {
	address, fragment, _ := strings.Cut(address, "#")
	address, _, _ = strings.Cut(address, "?")
	scheme, rest, isURL := strings.Cut(address, "://")
	if !isURL {
		scheme, rest = "http", address
	}
	switch base, err = url.Parse(scheme + "://" + rest); {
	case strings.EqualFold(scheme, "earshot"):
		return nil, "", errors.New("an earshot:// URL is where players join: give the inspector's address, which the server passes to inspect.Listen, such as localhost:7070")
	case strings.Contains(rest, "@") && (err != nil || base.User != nil):
		return nil, "", fmt.Errorf("the inspector has no user or password: put its token after #token=, or in $%s", TokenVariable)
	case err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "":
		return nil, "", fmt.Errorf("%q is not an address: %s", address, addressForms)
	case !isURL && base.Port() == "":
		return nil, "", fmt.Errorf("%q is not a host and a port: %s", address, addressForms)
	}
	// net/http keeps localhost away from a proxy only in lower case.
	base.Host = strings.ToLower(base.Host)
	if host := base.Hostname(); host == "" || net.ParseIP(host).IsUnspecified() {
		base.Host = strings.TrimSuffix("localhost:"+base.Port(), ":")
	}
	values, err := url.ParseQuery(fragment)
	if err != nil {
		return nil, "", fmt.Errorf("what follows # in the address is not query-escaped: copy it as inspect.Listen returns it, or put the token in $%s", TokenVariable)
	}
	return base, values.Get("token"), nil
}

func chooseToken(inAddress, inEnvironment string) (string, error) {
	token := cmp.Or(inAddress, inEnvironment)
	if strings.ContainsFunc(token, unicode.IsControl) {
		return "", errors.New("the token has a line break or another control character: copy it again")
	}
	return token, nil
}
