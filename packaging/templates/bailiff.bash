# Completion of bailiff for bash. It works with or without the bash-completion package.

# Sets the caller's commands, operand, takes_argv and options for a topic such as "audit show".
# A value is a list of choices, or a colon and a kind. A switch has none.
_bailiff_topic() {
    case $1 in
@GENERATED@
    esac
}

# _bailiff_offer VALUE PREFIX
_bailiff_offer() {
    case $1 in
    :text) ;;
    :file) compopt -o default ;;
    :directory) compopt -o dirnames ;;
    :command) mapfile -t COMPREPLY < <(compgen -c -- "$2") ;;
    *) mapfile -t COMPREPLY < <(compgen -W "$1" -- "$2") ;;
    esac
}

_bailiff() {
    local commands operand takes_argv topic='' awaited='' operands=0 options_ended=0 i=1 word
    local -A options
    COMPREPLY=()
    _bailiff_topic ''
    while ((i < COMP_CWORD)) && [[ " $commands " == *" ${COMP_WORDS[i]} "* ]]; do
        topic+=${topic:+ }${COMP_WORDS[i++]}
        _bailiff_topic "$topic"
    done
    ((i == COMP_CWORD)) || commands=''

    # Readline makes words of their own from the = of --mode=M and the : of HOST:PORT.
    for (( ; i < COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]}
        if [[ $word == [=:] ]]; then
            awaited=${awaited:-:text}
        elif [[ $awaited ]]; then
            awaited=''
        elif ((options_ended)) || [[ $word != -?* ]]; then
            operands=$((operands + 1))
            options_ended=$((options_ended || takes_argv))
        elif [[ $word == -- ]]; then
            options_ended=1
        else
            awaited=${options[$word]-}
        fi
    done

    if [[ $awaited ]]; then
        _bailiff_offer "$awaited" "$2"
    elif [[ $2 == -* ]] && ((!options_ended)); then
        _bailiff_offer "${!options[*]}" "$2"
    elif ((operands == 0)); then
        _bailiff_offer "${commands:-$operand}" "$2"
    elif ((takes_argv)); then
        _bailiff_offer :file "$2"
    fi
}

complete -F _bailiff bailiff
