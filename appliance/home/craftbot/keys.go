package craftbot

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

const settingsFile = "app/config/settings.json"

// presets has the providers that CraftBot knows by another name.
var presets = map[string]string{"google": "gemini", "grok": "xai"}

func (im *importer) keys() {
	keys, err := im.readKeys()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		im.skip(settingsFile, err)
	}
	for _, name := range slices.Sorted(maps.Keys(keys)) {
		key, item := strings.TrimSpace(keys[name]), "API key "+name
		if key == "" {
			continue
		}
		if placeholder := 8; len(key) >= placeholder {
			im.secrets = append(im.secrets, key)
		}
		switch preset, added, err := im.Provider.Adopt(cmp.Or(presets[strings.ToLower(name)], name), key); {
		case err != nil:
			im.skip(item, err)
		case added:
			im.imported(item, fmt.Sprintf("in the vault for %s; use it with `factotum provider set %s`. CraftBot's settings.json still holds it in plain text", preset.BaseURL, preset.Name))
		default:
			im.unchanged(item, "")
		}
	}
}

func (im *importer) readKeys() (map[string]string, error) {
	content, err := im.read(settingsFile, 1<<20)
	if err != nil || strings.TrimSpace(content) == "" {
		return nil, err
	}
	data, err := hujson.Standardize([]byte(content + "\n"))
	if err != nil {
		// The rest of the parser's message can quote a key.
		where, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), ":")
		return nil, fmt.Errorf("%s: it is not valid JSON, so no key was read", where)
	}
	var settings struct {
		Keys map[string]string `json:"api_keys"`
	}
	if json.Unmarshal(data, &settings) != nil {
		return settings.Keys, errors.New("api_keys holds something other than names with their keys")
	}
	return settings.Keys, nil
}
