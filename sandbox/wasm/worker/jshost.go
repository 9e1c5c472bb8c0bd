package worker

import (
	"crypto/md5"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/json"
	"errors"
	"hash"
	"io/fs"
	"strings"
	"time"

	"github.com/tetratelabs/wazero/sys"
	"golang.org/x/text/collate"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/language"

	"github.com/factotum/factotum/runtimes"
	"github.com/factotum/factotum/sandbox/wasm/wire"
)

// hostCall is the one function through which JavaScript reaches the host. Its
// first argument names the operation, as runtimes/javascript/host.d.ts lists them.
func (j *javascript) hostCall(stack []uint64) value {
	var args [4]value
	for i := range min(stack[3], uint64(len(args))) {
		args[i] = j.word(stack[4] + 4*i)
	}
	switch op, a, b, c := j.text(args[0]), args[1], args[2], args[3]; op {
	case "arguments":
		return j.newString([]byte(strings.Join(append([]string{j.job.Name}, j.job.Args...), "\x00")))
	case "source":
		return j.newString(j.job.Program)
	case "library":
		return j.library(j.text(a))
	case "eval":
		return j.eval(j.bytes(a), j.bytes(b), j.number(c))
	case "jobs":
		return j.runJobs()
	case "status":
		j.status = int64(j.number(a))
	case "exit":
		panic(sys.NewExitError(uint32(j.number(a))))
	case "stdout":
		_, _ = output{j.host, wire.Stdout}.Write(j.bytes(a))
	case "stderr":
		_, _ = output{j.host, wire.Stderr}.Write(j.bytes(a))
	case "sleep":
		time.Sleep(time.Duration(j.number(a)) * time.Microsecond)
	case "random":
		data := make([]byte, min(max(0, j.number(a)), wire.Chunk))
		_, _ = rand.Read(data)
		return j.newBytes(data)
	case "encode":
		return j.newBytes(j.bytes(a))
	case "decode":
		return j.decode(j.bytes(a), j.text(b))
	case "hash":
		return j.hash(j.text(a), j.bytes(b))
	case "collate":
		return j.newNumber(j.collator(j.text(c)).Compare(j.bytes(a), j.bytes(b)))
	case "call":
		result, failure := j.call(j.text(a), j.bytes(b))
		if failure != "" {
			return j.throw(failure)
		}
		return j.newString(result)
	default:
		return j.fileCall(op, j.text(a), b, c)
	}
	return j.undefined()
}

// library returns the source of our own guest code or of a pinned package.
func (j *javascript) library(name string) value {
	source, err := runtimes.Guest.ReadFile("javascript/" + name)
	if err != nil && j.packages != "" {
		source, err = runtimes.ReadFile(j.packages, name)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return j.undefined()
	case err != nil:
		return j.throw(err.Error())
	}
	return j.newString(source)
}

func (j *javascript) runJobs() value {
	for j.do("qjs_is_job_pending") != 0 {
		if int32(j.do("qjs_execute_pending_job")) < 0 {
			return 0
		}
	}
	return j.undefined()
}

func (j *javascript) decode(data []byte, label string) value {
	encoding, err := htmlindex.Get(label)
	if err == nil {
		data, err = encoding.NewDecoder().Bytes(data)
	}
	if err != nil {
		return j.throw(err.Error())
	}
	return j.newString(data)
}

var hashes = map[string]func() hash.Hash{"md5": md5.New, "sha1": sha1.New, "sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New}

func (j *javascript) hash(algorithm string, data []byte) value {
	start, ok := hashes[algorithm]
	if !ok {
		return j.throw("this sandbox has only the hashes md5, sha1, sha256, sha384 and sha512")
	}
	digest := start()
	digest.Write(data)
	return j.newBytes(digest.Sum(nil))
}

// collator keeps the last one, since a sort asks for the same at every step.
func (h *host) collator(tag string) *collate.Collator {
	if h.order == nil || h.orderTag != tag {
		h.order, h.orderTag = collate.New(language.Make(tag)), tag
	}
	return h.order
}

func (j *javascript) newJSON(v any) value {
	text, err := json.Marshal(v)
	if err != nil {
		return j.throw(err.Error())
	}
	return j.newString(text)
}
