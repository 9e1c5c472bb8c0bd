package main

import (
	"archive/zip"
	"bytes"
	"compress/zlib"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// lastWord ends each sample, so that a reader that stops early fails.
const lastWord = "finis"

const openpyxl = `import sys, openpyxl
for row in openpyxl.load_workbook(sys.argv[1], read_only=True, data_only=True).active.iter_rows(values_only=True): pass
print(row)`

func documentComparisons(hs *homes) []comparison {
	started := sync.OnceValues(func() (*home, error) { return hs.add(0) })
	reading := func(name, file string, content func() ([]byte, error), target float64, peerName string, peer func(path string) *exec.Cmd) comparison {
		var path string
		saved := sync.OnceValues(func() (*home, error) {
			h, err := started()
			if err != nil {
				return nil, err
			}
			data, err := content()
			if err != nil {
				return nil, err
			}
			path = filepath.Join(h.Workspace(), file)
			return h, write(path, data)
		})
		with := func(command func(*home) *exec.Cmd) job {
			return func() (time.Duration, error) {
				h, err := saved()
				if err != nil {
					return 0, err
				}
				return timed(func() error { return expect(lastWord, command(h)) })()
			}
		}
		return comparison{
			name: name, peerName: peerName, target: target,
			ours: with(func(h *home) *exec.Cmd { return h.factotum("doc", "read", path) }), peer: with(func(*home) *exec.Cmd { return peer(path) }),
		}
	}
	pdftotext := func(path string) *exec.Cmd { return exec.Command("pdftotext", path, "-") }
	letter := reading("Read a PDF of 2 pages, CLI", "letter.pdf", func() ([]byte, error) { return book(2) }, 0, "pdftotext", pdftotext)
	return []comparison{
		reading("Read a workbook of 100,000 rows, CLI", "sales.xlsx", func() ([]byte, error) { return workbook(100_000) }, 2,
			"openpyxl, read-only", func(path string) *exec.Cmd { return exec.Command(*python, "-c", openpyxl, path) }),
		reading("Read a PDF of 500 pages, CLI", "book.pdf", func() ([]byte, error) { return book(500) }, 0.334, "pdftotext", pdftotext),
		letter,
		{"Read a PDF of 2 pages a moment after another, CLI", letter.peerName, afterRest(letter.ours), afterRest(letter.peer), 0},
	}
}

// workbook has eight columns, of shared texts, dates, money, percentages and plain numbers.
func workbook(rows int) ([]byte, error) {
	const (
		schemas  = "http://schemas.openxmlformats.org/"
		space    = ` xmlns="` + schemas + `spreadsheetml/2006/main"`
		relation = schemas + "officeDocument/2006/relationships"
		types    = "application/vnd.openxmlformats-officedocument.spreadsheetml."
	)
	var sheet, shared strings.Builder
	p := newProse(3)
	for r := 1; r <= rows; r++ {
		text := strings.Join(p.words(3), " ")
		if r == rows {
			text = lastWord
		}
		fmt.Fprintf(&shared, "<si><t>%s</t></si>", text)
		fmt.Fprintf(&sheet, `<row r="%[1]d"><c r="A%[1]d"><v>%[1]d</v></c><c r="B%[1]d" t="s"><v>%[2]d</v></c><c r="C%[1]d" t="s"><v>%[3]d</v></c>`+
			`<c r="D%[1]d" s="1"><v>%[4]d</v></c><c r="E%[1]d" s="2"><v>%.2[5]f</v></c><c r="F%[1]d" s="3"><v>%.3[6]f</v></c><c r="G%[1]d"><v>%[3]d</v></c>`+
			`<c r="H%[1]d" s="2"><f>E%[1]d*G%[1]d</f><v>%[7]v</v></c></row>`, r, r-1, r%40, 45000+r%900, float64(r%9973)/7, float64(r%97)/100, float64(r%40*(r%9973))/7)
	}
	var related, overrides string
	for _, kind := range []string{"worksheet", "sharedStrings", "styles"} {
		related += fmt.Sprintf(`<Relationship Id="%[1]s" Type="%[2]s/%[1]s" Target="%[1]s.xml"/>`, kind, relation)
		overrides += fmt.Sprintf(`<Override PartName="/xl/%[1]s.xml" ContentType="%[2]s%[1]s+xml"/>`, kind, types)
	}
	relations := func(list string) string {
		return `<Relationships xmlns="` + schemas + `package/2006/relationships">` + list + `</Relationships>`
	}
	var file bytes.Buffer
	z := zip.NewWriter(&file)
	for name, content := range map[string]string{
		"[Content_Types].xml": `<Types xmlns="` + schemas + `package/2006/content-types">` + overrides +
			`<Override PartName="/xl/workbook.xml" ContentType="` + types + `sheet.main+xml"/></Types>`,
		"_rels/.rels":                relations(`<Relationship Id="book" Type="` + relation + `/officeDocument" Target="xl/workbook.xml"/>`),
		"xl/_rels/workbook.xml.rels": relations(related),
		"xl/workbook.xml":            `<workbook` + space + ` xmlns:r="` + relation + `"><sheets><sheet name="Sales" sheetId="1" r:id="worksheet"/></sheets></workbook>`,
		"xl/styles.xml": `<styleSheet` + space + `><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="4"/><xf numFmtId="10"/></cellXfs>` +
			`<cellStyleXfs><xf/></cellStyleXfs></styleSheet>`,
		"xl/sharedStrings.xml": `<sst` + space + `>` + shared.String() + `</sst>`,
		"xl/worksheet.xml":     fmt.Sprintf(`<worksheet%s><dimension ref="A1:H%d"/><sheetData>%s</sheetData></worksheet>`, space, rows, sheet.String()),
	} {
		w, err := z.Create(name)
		if err != nil {
			return nil, err
		}
		if _, err := w.Write([]byte(content)); err != nil {
			return nil, err
		}
	}
	err := z.Close()
	return file.Bytes(), err
}

// book is a PDF whose pages each have a heading and 45 full lines.
func book(pages int) ([]byte, error) {
	objects := []string{"<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"}
	p, kids := newProse(5), ""
	for page := 1; page <= pages; page++ {
		text := fmt.Appendf(nil, "BT /F 16 Tf 14 TL 50 790 Td (Part %d) Tj T* /F 10 Tf\n", page)
		for line := range 45 {
			text = fmt.Appendf(text, "(%s)'\n", strings.Join(p.words(12), " "))
			if line%9 == 8 {
				text = append(text, "T*\n"...)
			}
		}
		if page == pages {
			text = append(text, "("+lastWord+")'"...)
		}
		var packed bytes.Buffer
		w := zlib.NewWriter(&packed)
		if _, err := w.Write(append(text, " ET"...)); err != nil {
			return nil, err
		}
		if err := w.Close(); err != nil {
			return nil, err
		}
		objects = append(objects, fmt.Sprintf("<</Length %d/Filter/FlateDecode>>\nstream\n%s\nendstream", packed.Len(), &packed),
			fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>/Contents %d 0 R>>", len(objects)+1))
		kids += fmt.Sprintf("%d 0 R ", len(objects))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]>>", pages, kids)
	file, index := []byte("%PDF-1.4\n"), "0000000000 65535 f \n"
	for i, object := range objects {
		index += fmt.Sprintf("%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(file, "xref\n0 %d\n%strailer\n<</Size %[1]d/Root 1 0 R>>\nstartxref\n%[3]d\n%%%%EOF\n", len(objects)+1, index, len(file)), nil
}
