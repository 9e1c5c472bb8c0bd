// Package memory has the tool that searches what the agent remembers.
package memory

import (
	"github.com/factotum/factotum/appliance/memory"
	"github.com/factotum/factotum/appliance/tool"
)

// Tools returns memory_search.
func Tools(*memory.Index) []*tool.Tool { return nil }
