// Package office reads the Office Open XML formats: DOCX, PPTX and XLSX.
package office

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/klauspost/compress/flate"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/factotum/factotum/appliance/document/job"
)

// Archive is an opened file of one of the formats.
type Archive struct {
	// Format is docx, pptx or xlsx.
	Format string
	// Notes tell of what the reading left out.
	Notes []string

	files map[string]*zip.File
	main  part
	limit int64
	// unread is how much more may be unpacked. One part can be named any number of times.
	unread int64
	// pictureRoom is how many more bytes of pictures the Markdown may hold.
	pictureRoom uint64
	// err is the first failure to read a part. Later reads find nothing.
	err error
}

// part is a file of the archive, with those that it names.
type part struct {
	name      string
	relations map[string]relation
}

type relation struct{ kind, target string }

// Open opens a ZIP archive that unpacks to at most limit bytes.
func Open(data []byte, limit int64) (*Archive, error) {
	z, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, errors.New("it is cut short or damaged: its ZIP directory is missing")
	}
	z.RegisterDecompressor(zip.Deflate, flate.NewReader)
	a := &Archive{files: map[string]*zip.File{}, limit: limit, unread: 2 * limit}
	room := uint64(limit)
	for _, f := range z.File { // the zip package holds each file to its stated size
		if f.UncompressedSize64 > room {
			return nil, job.TooLarge("unpacked, it", limit)
		}
		room -= f.UncompressedSize64
		a.files[strings.ToLower(strings.ReplaceAll(f.Name, `\`, "/"))] = f
	}
	a.main = a.part(a.part("").first("officeDocument"))
	folder, _, _ := strings.Cut(a.main.name, "/")
	a.Format = map[string]string{"word": "docx", "ppt": "pptx", "xl": "xlsx"}[folder]
	switch {
	case a.err != nil:
		return nil, a.err
	case a.files["meta-inf/manifest.xml"] != nil && a.Format == "":
		return nil, errors.New("it is an OpenDocument file; save it as DOCX, XLSX, PPTX or PDF")
	case a.Format == "":
		return nil, errors.New("it is a ZIP archive, but not a DOCX, XLSX or PPTX file")
	case path.Ext(a.main.name) == ".bin":
		return nil, errors.New("it is a binary workbook (XLSB); save it as XLSX")
	}
	return a, nil
}

func (a *Archive) part(name string) part {
	p := part{name, map[string]relation{}}
	folder, base := path.Split(name)
	list := folder + "_rels/" + base + ".rels"
	if a.file(list) == nil {
		return p
	}
	for _, r := range a.tree(list).all("Relationship") {
		target := r.attr("Target")
		if r.attr("TargetMode") != "External" {
			if !path.IsAbs(target) {
				target = path.Join(folder, target)
			}
			target = strings.TrimPrefix(target, "/")
		}
		p.relations[r.attr("Id")] = relation{path.Base(r.attr("Type")), target}
	}
	return p
}

// first returns the name of the related part of a kind, if there is one.
func (p part) first(kind string) string {
	for _, r := range p.relations {
		if r.kind == kind {
			return r.target
		}
	}
	return ""
}

// target returns what an element's relation leads to.
func (p part) target(n *node, attr string) string { return p.relations[n.prefixed(attr)].target }

// link returns the address that an element leads to, unless that is within the file.
func (p part) link(n *node) string {
	if r := p.relations[n.prefixed("id")]; r.kind == "hyperlink" {
		return r.target
	}
	return ""
}

func (a *Archive) file(name string) *zip.File {
	if f := a.files[strings.ToLower(name)]; f != nil {
		return f
	}
	name, _ = url.PathUnescape(name)
	return a.files[strings.ToLower(name)]
}

// tree returns a whole part. No name gives nil.
func (a *Archive) tree(name string) (root *node) {
	a.each(name, 0, func(n *node) { root = n })
	return root
}

// each visits a part's elements at one depth, while another core builds the next few.
func (a *Archive) each(name string, depth int, visit func(*node)) {
	if name == "" || a.err != nil {
		return
	}
	f := a.file(name)
	if f == nil {
		a.err = fmt.Errorf("it is damaged: %s is missing", name)
		return
	}
	if a.unread -= int64(f.UncompressedSize64); a.unread < 0 {
		a.err = job.TooLarge("unpacked, it", a.limit)
		return
	}
	var err error
	found := make(chan *node, 64)
	go func() {
		defer close(found)
		var data []byte
		if data, err = unpack(f); err == nil {
			err = scan(data, depth, func(n *node) { found <- n })
		}
	}()
	for n := range found {
		visit(n)
	}
	if err != nil && a.err == nil {
		a.err = fmt.Errorf("it is damaged: %s: %w", name, err)
	}
}

func unpack(f *zip.File) ([]byte, error) {
	r, err := f.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	data := bytes.NewBuffer(make([]byte, 0, f.UncompressedSize64+bytes.MinRead))
	_, err = data.ReadFrom(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	return data.Bytes(), err
}
