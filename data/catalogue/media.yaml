# Images, sound, video and documents.

convert magick mogrify montage composite compare gm:
  style: no-flags
  operands: argument... write
  writes_workspace: true
  reason: writes images
  info: --help --version -version
  examples: {convert a.png -resize 50% /srv/b.png: caution write:/srv/b.png, convert -version: safe}
identify:
  style: words
  operands: source
  switches: -verbose -ping -quiet
  flags: {-format: at-file, -write: write}
  examples: {identify -format %w a.png: safe, identify -write b a.png: caution write:b}
exiftool: {style: no-flags, operands: argument, writes_workspace: true, reason: can rewrite the tags of files, info: -ver, cases: {count: 1, first: "[!-]*", operands: read}, examples: {exiftool a.jpg: safe, exiftool -all= a.jpg: caution}}
optipng pngquant pngcrush jpegoptim gifsicle oxipng jhead: {operands: write, writes_workspace: true, reason: rewrites images, examples: {optipng a.png: caution write:a.png}}
cwebp dwebp rsvg-convert inkscape potrace qrencode dot neato:
  operands: argument
  writes_workspace: true
  reason: writes images
  flags: {-o --output: write, -T -K: data}
  examples: {dot -Tpng a.dot -o /srv/b.png: caution write:/srv/b.png}
ffmpeg|avconv:
  style: words
  operands: argument... target
  writes_workspace: true
  reason: writes sound or video
  info: -version -h -formats -codecs -encoders
  flags: {-i: source, -f -r -s -t -ss -to -vf -af -map -c -crf -loglevel: data}
  examples: {ffmpeg -i a.mov /srv/b.mp4: caution read:a.mov write:/srv/b.mp4, ffmpeg -version: safe}
ffprobe:
  style: words
  operands: source
  info: -version -h
  switches: -hide_banner -show_format -show_streams -show_frames -show_packets -show_chapters -count_frames -pretty
  flags: {-i: source, -v -loglevel -of -print_format -show_entries -select_streams: data, -o: write, -report: {writes_workspace: true, reason: writes a log}}
  examples: {ffprobe -v error -show_format a.mp4: safe, ffprobe -report a.mp4: caution}
sox lame flac oggenc: {operands: argument, writes_workspace: true, reason: writes sound, flags: {-o: write}, examples: {lame a.wav b.mp3: caution}}
mpv mplayer vlc ffplay aplay paplay mpg123: {operands: source, runs_code: true, reason: is a player that can write files and run scripts, examples: {mpv a.mp4: caution}}
soxi pdfinfo pdffonts antiword catdoc: {style: words, operands: read, flags: {-f -l: data}, examples: {pdfinfo a.pdf: safe read:a.pdf}}
pdftotext:
  style: words
  operands: read write
  writes_workspace: true
  reason: writes a text file
  switches: -layout -raw -q -nopgbrk
  flags: {-f -l -enc: data}
  cases: [{first: "-", writes_workspace: true, reason: writes a text file}, {count: 2, any: "-"}]
  examples: {pdftotext -layout a.pdf -: safe, pdftotext a.pdf: caution, pdftotext - b: caution write:b}
pdftoppm pdftocairo pdftohtml pdfimages pdfseparate pdfunite pdftk qpdf ps2pdf pdf2ps tesseract ocrmypdf enscript:
  style: words
  operands: argument
  writes_workspace: true
  reason: writes documents or images
  examples: {pdfunite a.pdf b.pdf c.pdf: caution}
pandoc:
  operands: source
  runs_code: true
  reason: converts documents, with filters that can run code
  flags: {-o --output --extract-media --log: write, -f -t -V -M --from --to --variable --metadata --pdf-engine: data, -F -L --filter --lua-filter --template: argument}
  examples: {pandoc a.md -o b.html: caution read:a.md write:b.html}
pdflatex xelatex lualatex latex tex latexmk bibtex biber tectonic typst gs groff nroff troff gnuplot libreoffice soffice wkhtmltopdf asciidoctor:
  operands: argument
  runs_code: true
  reason: processes documents that can write files or run commands
  examples: {pdflatex a.tex: caution}
yt-dlp|youtube-dl: {operands: url, net: all, writes_workspace: true, reason: downloads videos, flags: {-o -P: write, -f: data, --exec: shell}, examples: {yt-dlp example.test/a: caution net:all}}
