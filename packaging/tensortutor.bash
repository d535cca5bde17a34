# Commands and options come from the program's own help, so they cannot fall out of date.
_tensortutor() {
    local word=${COMP_WORDS[COMP_CWORD]} command= choices
    [[ $COMP_CWORD -gt 1 && ${COMP_WORDS[1]} != -* ]] && command=${COMP_WORDS[1]}
    case ${COMP_WORDS[COMP_CWORD - 1]} in
    --cuda) choices="auto real sim off" ;;
    --lang) choices="en ko" ;;
    --format) choices="text json junit csv canvas gradescope github html" ;;
    learn) choices=$("$1" list --format json 2>/dev/null | grep -o '"id": *"[[:alnum:]_-]*"' | cut -d'"' -f4) ;;
    *) [[ $COMP_CWORD -eq 1 ]] && choices=$("$1" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p') ;;
    esac
    [[ $word == -* ]] && choices=$("$1" ${command:+"$command"} --help 2>/dev/null | grep -o -- ' --[a-z-]\+')
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _tensortutor tensortutor
