package main

import (
	"go/ast"
	"go/types"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/factotum/factotum/appliance/api"
)

// route is what the source says of one call to mux.Handle.
type route struct {
	pattern string
	in, out types.Type
	query   []object
	// raw says that the body is bytes, and lines what each line of a streamed answer is.
	raw   bool
	lines string
	// ending is the second part of an answer whose first is bytes.
	ending string
}

// written holds what cannot be read from a handler that does its own reading or writing.
var written = map[string]route{
	"POST /api/files":             {raw: true, query: []object{parameter("query", "path", "string")}},
	"GET /api/files":              {query: []object{parameter("query", "path", "string")}},
	"GET /api/files/content":      {query: []object{parameter("query", "path", "string")}},
	"GET /api/screens/events":     {lines: "ScreenEvent", query: []object{parameter("query", "watch", "string")}},
	"GET /api/apps/{name}/export": {query: []object{parameter("query", "data", "boolean")}},
	"POST /api/apps/{name}/enter": {query: []object{parameter("query", "task", "string")}},
	"POST /api/backups/archive":   {ending: "BackupEnd"},
	"POST /api/guests":            {lines: "Task"},
	"GET /api/notices/events":     {lines: "JobNotice"},
	"GET /api/audit/export":       {lines: "AuditRow", query: append(auditFilter(), parameter("query", "format", "string"))},
	"GET /api/audit/page":         {query: auditFilter()},
	"GET /api/memory/facts": {query: []object{
		parameter("query", "containing", "string"), parameter("query", "superseded", "boolean"),
		parameter("query", "offset", "integer"), parameter("query", "limit", "integer"),
	}},
	"POST /api/tasks/{id}/input": {raw: true},
	"POST /api/documents/read":   {raw: true, query: []object{parameter("query", "path", "string"), parameter("query", "query", "string")}},
}

func auditFilter() (query []object) {
	for _, name := range slices.Sorted(maps.Keys(new(api.AuditFilter).Fields())) {
		query = append(query, parameter("query", name, "string"))
	}
	return query
}

func parameter(in, name, kind string) object {
	return object{"in": in, "name": name, "required": in == "path", "schema": object{"type": kind}}
}

func routesIn(server *packages.Package) (routes []route) {
	for _, file := range server.Syntax {
		for call, name := range calls(file) {
			if pattern := literal(call); (name == "Handle" || name == "HandleFunc") && strings.Contains(pattern, " /api/") {
				routes = append(routes, readRoute(pattern, call.Args[1], server.TypesInfo))
			}
		}
	}
	return routes
}

func readRoute(pattern string, handler ast.Expr, info *types.Info) route {
	r := written[pattern]
	r.pattern = pattern
	for call, name := range calls(handler) {
		firstType := func() types.Type { return info.Instances[call.Fun.(*ast.Ident)].TypeArgs.At(0) }
		switch name {
		case "answer":
			r.out = firstType()
		case "withBody":
			r.in = firstType()
		case "follow":
			r.lines = "Event"
		case "FormValue", "number":
			if key := literal(call); !slices.ContainsFunc(r.query, func(p object) bool { return p["name"] == key }) {
				r.query = append(r.query, parameter("query", key, map[string]string{"FormValue": "string", "number": "integer"}[name]))
			}
		}
	}
	return r
}

// calls yields each call within a node, with the name of what it calls.
func calls(node ast.Node) iter.Seq2[*ast.CallExpr, string] {
	return func(yield func(*ast.CallExpr, string) bool) {
		for n := range ast.Preorder(node) {
			if call, ok := n.(*ast.CallExpr); ok {
				name := types.ExprString(call.Fun)
				if !yield(call, name[strings.LastIndex(name, ".")+1:]) {
					return
				}
			}
		}
	}
}

// literal returns a call's first argument that is a literal text.
func literal(call *ast.CallExpr) (text string) {
	for _, arg := range call.Args {
		if basic, ok := arg.(*ast.BasicLit); ok && text == "" {
			text, _ = strconv.Unquote(basic.Value) // a number gives nothing
		}
	}
	return text
}

var wildcard = regexp.MustCompile(`\{(\w+)\}`)

func (r route) operation(e entry, s *schemas) object {
	content := func(mediaType string, schema object) object { return object{mediaType: object{"schema": schema}} }
	bytes := content("application/octet-stream", object{})
	success := object{"description": "Done", "content": bytes}
	switch {
	case r.lines != "":
		success = object{"description": "One a line, as they come", "content": content("application/x-ndjson", s.named(r.lines))}
	case r.ending != "":
		success["content"] = content("multipart/mixed", object{"type": "array", "prefixItems": []object{{}, s.named(r.ending)}})
	case r.out != nil:
		success["content"] = content("application/json", s.of(r.out))
	}
	op := object{
		"summary": e.summary, "tags": []string{e.section}, "responses": object{"200": success, "default": object{"$ref": "#/components/responses/Failure"}},
	}
	for _, m := range wildcard.FindAllStringSubmatch(r.pattern, -1) {
		r.query = append([]object{parameter("path", m[1], "string")}, r.query...)
	}
	if r.query != nil {
		op["parameters"] = r.query
	}
	switch {
	case r.raw:
		op["requestBody"] = object{"required": true, "content": bytes}
	case r.in != nil:
		op["requestBody"] = object{"required": true, "content": content("application/json", s.of(r.in))}
	}
	return op
}
