package config

import (
	"slices"
	"strings"
)

// Lsp turns on the tool language_server, and names its servers.
type Lsp struct {
	Enabled bool
	Servers []LanguageServer
}

// LanguageServer is a shell command that serves the files with some extensions.
type LanguageServer struct {
	Command    string
	Extensions []string
}

var usualServers = []LanguageServer{
	{"pyright-langserver --stdio", []string{"py"}},
	{"typescript-language-server --stdio", []string{"js", "mjs", "jsx", "ts", "tsx"}},
	{"gopls", []string{"go"}},
	{"rust-analyzer", []string{"rs"}},
	{"clangd", []string{"c", "h", "cpp"}},
}

// Command returns the server for an extension, or "". The owner's come first.
func (l Lsp) Command(extension string) string {
	for _, s := range slices.Concat(l.Servers, usualServers) {
		if slices.ContainsFunc(s.Extensions, func(e string) bool { return strings.EqualFold(strings.TrimLeft(e, "*."), extension) }) {
			return s.Command
		}
	}
	return ""
}
