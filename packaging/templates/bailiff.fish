# Completion of bailiff for fish.

# Whether the longest topic that the line starts with, such as "audit show", is this one.
function __bailiff_in
    set -l words (commandline -opc)[2..]
    set -l topic
    for word in $words
        contains -- (string join -- ' ' $topic $word) $__bailiff_topics; or break
        set -a topic $word
    end
    test "$topic" = "$argv"
end

function __bailiff_right_after
    set -l words (commandline -opc)[2..]
    test "$words" = "$argv"
end

# Completes what follows -- as a command line of its own.
function __bailiff_program
    set -l words (commandline -opc)
    set -l dashes (contains -i -- -- $words); or return
    set -e words[1..$dashes]
    set -l line (string escape -- $words) (commandline -ct)
    complete -C "$line"
end

set -g __bailiff_topics
@GENERATED@
