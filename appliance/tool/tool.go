// Package tool defines a tool: one value from which the model's tool list, the
// functions inside sandboxes and the owner's approval card all follow.
package tool

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/policy"
)

// Reach says who can use a tool.
type Reach int

// The reaches of a tool.
const (
	Findable Reach = iota // the model learns of it through find_tools
	Core                  // in every prompt
	Internal              // the broker calls it; neither the model nor its code can
	Relayed               // a container's proxy calls it, for each request
)

// Offered reports whether the model and its code can call a tool by name.
func (r Reach) Offered() bool { return r == Findable || r == Core }

// Spec declares a tool whose arguments are the struct In.
type Spec[In any] struct {
	Name        string
	Description string
	Reach       Reach
	// Ordered keeps a call from running beside the others of the same reply.
	Ordered bool
	// Editable names the text arguments of a call that the owner may change
	// before approving it, such as the body of a message. It may be nil.
	Editable func(in In) []string
	// Describe says what a call would do. It must have no effect.
	Describe func(c *Call, in In) (policy.Action, error)
	// Perform does what c.Action describes, and nothing else. A Result that
	// comes with an error is kept, as what the call got done.
	Perform func(ctx context.Context, c *Call, in In) (Result, error)
}

// Tool is a Spec whose input type has been turned into a schema.
type Tool struct {
	api.ToolSpec
	Reach   Reach
	Ordered bool
	// Server names the MCP server that it belongs to, if any, and Source who
	// wrote its description, if that is untrusted.
	Server, Source string
	// Bind checks arguments against the schema.
	Bind func(args string) (Bound, error)
}

// Bound is a tool together with valid arguments.
type Bound struct {
	Editable []string
	Describe func(c *Call) (policy.Action, error)
	Perform  func(ctx context.Context, c *Call) (Result, error)
}

// New builds a tool. It panics if In has no JSON schema, which is a mistake in
// the program.
func New[In any](s Spec[In]) *Tool {
	return must(Dynamic(s, must(jsonschema.For[In](nil))))
}

// Dynamic builds a tool whose schema is known only at run time. In is then
// usually json.RawMessage or a map.
func Dynamic[In any](s Spec[In], schema *jsonschema.Schema) (*Tool, error) {
	resolved, errResolve := schema.Resolve(nil)
	encoded, errEncode := json.Marshal(schema)
	if err := cmp.Or(errResolve, errEncode); err != nil {
		return nil, fmt.Errorf("the schema of %s: %w", s.Name, err)
	}
	return &Tool{
		ToolSpec: api.ToolSpec{Name: s.Name, Description: s.Description, Schema: encoded},
		Reach:    s.Reach,
		Ordered:  s.Ordered,
		Bind: func(args string) (Bound, error) {
			in, err := decode[In](args, resolved)
			if err != nil {
				return Bound{}, err
			}
			var editable []string
			if s.Editable != nil {
				editable = s.Editable(in)
			}
			return Bound{
				Editable: editable,
				Describe: func(c *Call) (policy.Action, error) { return s.Describe(c, in) },
				Perform:  func(ctx context.Context, c *Call) (Result, error) { return s.Perform(ctx, c, in) },
			}, nil
		},
	}, nil
}

// decode takes no arguments for an empty object, and a null for an argument
// left out, as many models write them.
func decode[In any](args string, schema *jsonschema.Resolved) (in In, err error) {
	data := []byte(cmp.Or(strings.TrimSpace(args), "{}"))
	var fields map[string]any
	if err := json.Unmarshal(data, &fields); err != nil {
		return in, fmt.Errorf("the arguments are not a valid JSON object: %w", err)
	}
	for name, value := range fields {
		if value == nil {
			delete(fields, name)
		}
	}
	if err := cmp.Or(schema.Validate(fields), json.Unmarshal(data, &in)); err != nil {
		cause := err.Error() // after a "validating PATH: " for each level, of which the last says enough
		cause = strings.TrimPrefix(cause[max(0, strings.LastIndex(cause, "validating /")):], "validating root: ")
		cause = strings.NewReplacer("validating /properties/", "", "/properties/", ".").Replace(cause)
		return in, fmt.Errorf("the arguments do not fit the tool's schema: %s; it takes %s", cause, strings.Join(schema.Schema().PropertyOrder, ", "))
	}
	return in, nil
}

// Match scores how well a name and its description fit the words of a query.
func Match(query, name, description string) (score int) {
	for word := range strings.FieldsSeq(strings.ToLower(query)) {
		if len(word) >= 3 {
			word = strings.TrimSuffix(word, "s")
			score += 3*strings.Count(name, word) + min(1, strings.Count(strings.ToLower(description), word))
		}
	}
	return score
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Excerpt returns the start of a text on one line, for the summary of an action.
func Excerpt(text string) string {
	line := strings.Join(strings.Fields(strings.ReplaceAll(text, "\n", " ⏎ ")), " ")
	if short := fmt.Sprintf("%.80s", line); short != line {
		return short + "…"
	}
	return line
}
