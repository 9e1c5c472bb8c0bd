//go:build llama

package e2e

import (
	"bytes"
	encoding "encoding/binary"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/factotum/factotum/appliance/api"
)

// The server is the real one, with its own templates, grammar, tool-call parser
// and errors. The weights are not trained: see tinyModel.
func TestAStreamedToolCallFromLlamaServer(t *testing.T) {
	h := newHome(t, nil)
	address := llamaServer(t, "16384")
	h.feed(plantedKey, "provider", "set", "llama.cpp", "--base-url", address, "--key-stdin").exits(0)
	task := h.run("What is six times seven?").ends(api.Done)
	contains(t, task.Answer, "Finished.")
	detail := decode[api.TaskDetail](h.do("tasks", "show", "--json", task.ID))
	var outputs []string
	for _, step := range detail.Steps {
		if step.Result != nil {
			outputs = append(outputs, step.Result.Text)
		}
		if step.Usage != nil && step.Usage.Estimated {
			t.Error("the server's token count was not read")
		}
	}
	if len(outputs) != 1 {
		t.Fatalf("results: %q", outputs)
	}
	contains(t, outputs[0], "42")

	h.feed("a-wrong-key", "provider", "set", "--key-stdin").exits(0)
	contains(t, h.run("Hello").ends(api.Failed).Failures[0], "rejected the API key")
	h.feed(plantedKey, "provider", "set", "llama.cpp", "--base-url", llamaServer(t, "512"), "--key-stdin").exits(0)
	contains(t, h.run("Hello").ends(api.Failed).Failures[0], "context window")
}

func llamaServer(t *testing.T, contextSize string) (baseURL string) {
	model := filepath.Join(t.TempDir(), "tiny.gguf")
	writeFile(t, model, string(tinyModel()))
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := free.Addr().String()
	_, port, _ := net.SplitHostPort(address)
	free.Close()
	var log bytes.Buffer
	server := exec.CommandContext(t.Context(), "llama-server", "--model", model, "--host", "127.0.0.1", "--port", port, "--offline",
		"--jinja", "--ctx-size", contextSize, "--parallel", "1", "--threads", "1", "--temp", "0", "--predict", "64", "--api-key", plantedKey)
	server.Stderr = &log
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = server.Wait()
		if t.Failed() {
			t.Log(log.String())
		}
	})
	eventually(t, "llama-server is ready", func() bool {
		resp, err := http.Get("http://" + address + "/health")
		return err == nil && resp.Body.Close() == nil && resp.StatusCode == http.StatusOK
	})
	return "http://" + address + "/v1"
}

const chatTemplate = `{%- if tools %}{{- '<|im_start|>system\n<tools>' }}{%- for tool in tools %}{{- '\n' }}{{- tool | tojson }}{%- endfor %}{{- '\n</tools><|im_end|>\n' }}{%- endif %}
{%- for message in messages %}{{- '<|im_start|>' + message.role + '\n' }}
{%- if message.role == 'tool' %}{{- '<tool_response>' }}{%- endif %}
{%- if message.content %}{{- message.content }}{%- endif %}
{%- if message.tool_calls %}{%- for call in message.tool_calls %}
{{- '<tool_call>\n{"name": "' + call.function.name + '", "arguments": ' }}{{- call.function.arguments | tojson }}{{- '}\n</tool_call>' }}
{%- endfor %}{%- endif %}{{- '<|im_end|>\n' }}{%- endfor %}
{%- if add_generation_prompt %}{{- '<|im_start|>assistant\n' }}{%- endif %}`

// tinyModel returns a GGUF file of a one-layer Llama whose weights are set by
// hand. Each token of a tool call predicts the next. Its attention is uniform
// and notices one thing, a tool's response, which makes it say "Finished."
func tinyModel() []byte {
	const width, seen = 32, 31 // the embedding's size, and its dimension for "a tool has responded"
	call := []string{"<tool_call>", "\n{\"name\": \"run_python\", ", `"arguments": {"code": "pri`, `nt(6 * `, `7)"}}`, "\n</tool_call>"}
	words := slices.Concat(call, []string{"Finished.", "<tool_response>", "<|im_end|>", "<|im_start|>", "<unk>", "<s>"})
	finished, response, end := len(call), len(call)+1, len(call)+2
	kinds := append(bytes.Repeat([]byte{4}, end), 3, 3, 2, 3) // user-defined, control, unknown
	tokens := words
	for b := range 256 {
		tokens, kinds = append(tokens, fmt.Sprintf("<0x%02X>", b)), append(kinds, 6)
	}
	matrix := func(rows int) []float32 { return make([]float32, rows*width) }
	embedding, output, value, mix := matrix(len(tokens)), matrix(len(tokens)), matrix(width), matrix(width)
	ordinary := len(words) // the one dimension that all bytes share
	for token := range tokens {
		embedding[token*width+min(token, ordinary)] = 1
	}
	predict := func(from, to int, strength float32) { output[to*width+from] = strength }
	predict(ordinary, 0, 10)
	for i := range call[1:] {
		predict(i, i+1, 10)
	}
	predict(len(call)-1, end, 10)
	predict(seen, finished, 40)
	predict(finished, end, 1000)
	value[response], mix[seen*width] = 1, 2000 // about one over the response's share of the prompt
	ones := matrix(1)
	for i := range ones {
		ones[i] = 1
	}

	var meta, index, data gguf
	types := make([]int32, len(kinds))
	for i, kind := range kinds {
		types[i] = int32(kind)
	}
	settings := map[string]any{
		"general.architecture": "llama", "llama.context_length": 16384, "llama.embedding_length": width, "llama.block_count": 1,
		"llama.feed_forward_length": width, "llama.attention.head_count": 1, "llama.attention.layer_norm_rms_epsilon": float32(1e-6),
		"tokenizer.ggml.model": "llama", "tokenizer.ggml.tokens": tokens, "tokenizer.ggml.token_type": types,
		"tokenizer.ggml.eos_token_id": end, "tokenizer.ggml.unknown_token_id": end + 2, "tokenizer.ggml.bos_token_id": end + 3,
		"tokenizer.chat_template": chatTemplate,
	}
	for key, setting := range settings {
		meta.setting(key, setting)
	}
	tensors := map[string][]float32{
		"token_embd": embedding, "output": output, "output_norm": ones, "blk.0.attn_norm": ones, "blk.0.ffn_norm": ones,
		"blk.0.attn_q": matrix(width), "blk.0.attn_k": matrix(width), "blk.0.attn_v": value, "blk.0.attn_output": mix,
		"blk.0.ffn_gate": matrix(width), "blk.0.ffn_up": matrix(width), "blk.0.ffn_down": matrix(width),
	}
	for name, weights := range tensors {
		index.put(name+".weight", uint32(2), uint64(width), uint64(len(weights)/width), uint32(0), uint64(data.Len()))
		data.put(weights)
	}
	var file gguf
	file.put([]byte("GGUF"), uint32(3), uint64(len(tensors)), uint64(len(settings)), meta.Bytes(), index.Bytes())
	file.put(make([]byte, -file.Len()&31), data.Bytes())
	return file.Bytes()
}

type gguf struct{ bytes.Buffer }

func (g *gguf) put(values ...any) {
	for _, value := range values {
		if text, ok := value.(string); ok {
			g.put(uint64(len(text)), []byte(text))
		} else if err := encoding.Write(g, encoding.LittleEndian, value); err != nil {
			panic(err)
		}
	}
}

func (g *gguf) setting(key string, value any) {
	const unsigned, signed, float, text, array uint32 = 4, 5, 6, 8, 9
	switch v := value.(type) {
	case int:
		g.put(key, unsigned, uint32(v))
	case float32:
		g.put(key, float, v)
	case string:
		g.put(key, text, v)
	case []int32:
		g.put(key, array, signed, uint64(len(v)), v)
	case []string:
		g.put(key, array, text, uint64(len(v)))
		for _, s := range v {
			g.put(s)
		}
	}
}
