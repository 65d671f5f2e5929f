package client

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

const (
	redacted = "[redacted]"
	// Shorter text would match ids and numbers by chance, and is no protection as a credential.
	shortestSecret = 4
	// A query value this long is taken for a credential whatever its name.
	longQueryValue = 16
)

var (
	publicHeaders   = []string{"Accept", "Accept-Encoding", "Accept-Language", "Cache-Control", "Content-Type", "Host", "Last-Event-Id", "Origin", "User-Agent"}
	credentialNames = regexp.MustCompile(`(?i)token|key|secret|auth|sig|pass|pwd|session|sid|jwt|cred|code|bearer|access`)
)

func secretHeader(name string) bool { return !slices.Contains(publicHeaders, name) }

// cutSecret splits a query's name=value pair before its credential. With none, secret is empty.
func cutSecret(pair string) (name, secret string) {
	name, value, found := strings.Cut(pair, "=")
	switch {
	case !found && len(pair) >= longQueryValue:
		return "", pair
	case len(value) >= longQueryValue || credentialNames.MatchString(unescape(name)):
		return name, value
	}
	return name, ""
}

// findSecrets lists each credential whole, in the parts that a server may echo, and in the spellings of a URL.
func findSecrets(target *url.URL, header http.Header) *strings.Replacer {
	password, _ := target.User.Password()
	secrets := []string{password, target.User.Username()}
	for pair := range strings.SplitSeq(target.RawQuery, "&") {
		_, secret := cutSecret(pair)
		secrets = append(secrets, secret, unescape(secret))
	}
	for name := range header {
		if !secretHeader(name) {
			continue
		}
		value := header.Get(name)
		_, afterScheme, _ := strings.Cut(value, " ")
		secrets = append(secrets, value, strings.TrimSpace(afterScheme))
		for cookie := range strings.SplitSeq(value, ";") {
			_, afterName, _ := strings.Cut(cookie, "=")
			secrets = append(secrets, strings.Trim(afterName, `" `))
		}
	}
	// The longest goes first, so that a secret inside another leaves no remainder.
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, secret := range secrets {
		if len(secret) >= shortestSecret {
			pairs = append(pairs, secret, redacted, url.QueryEscape(secret), redacted, strings.ToLower(secret), redacted)
		}
	}
	return strings.NewReplacer(pairs...)
}

// Redact removes the client's credentials from text that came from the server. Call it before quoting or shortening the text.
func (c *Client) Redact(text string) string { return c.secrets.Replace(text) }

// URL is the client's URL, fit to print.
func (c *Client) URL() string {
	return c.spellURL(Request{}, func(text string) string { return text }, func(string) string { return redacted })
}

// spellURL writes a request's URL with public for its plain parts and hidden in place of each credential.
func (c *Client) spellURL(r Request, public, hidden func(string) string) string {
	address, query, _ := strings.Cut(c.resolve(r).String(), "?")
	var out string
	plain, separator := address, "?"
	for pair := range strings.SplitSeq(query, "&") {
		if pair == "" {
			continue
		}
		if name, secret := cutSecret(pair); secret == "" || r.Query.Has(unescape(name)) {
			plain += separator + c.Redact(pair)
		} else {
			out += public(plain+separator+strings.TrimSuffix(pair, secret)) + hidden(name)
			plain = ""
		}
		separator = "&"
	}
	if plain != "" {
		out += public(plain)
	}
	return out
}

type redactedError struct {
	text  string
	cause error
}

func (e redactedError) Error() string { return e.text }
func (e redactedError) Unwrap() error { return e.cause }

func (c *Client) redactError(err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return redactedError{c.Redact(err.Error()), err}
}

func unescape(text string) string {
	unescaped, _ := url.QueryUnescape(text)
	return cmp.Or(unescaped, text)
}
