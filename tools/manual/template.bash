# shellcheck shell=bash
# bash completion for spanfold

# Sets what may follow an option of a command, or the command itself. Fails for a flag.
_spanfold_look_up() {
    case "$1 $2" in
    # @GENERATED@
    *) return 1 ;;
    esac
}

_spanfold() {
    local current=$2 previous=$3 command=${COMP_WORDS[1]} offered='' takes_files=false
    # bash cuts --to=csv into three words.
    if [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi

    if ((COMP_CWORD == 1)); then
        _spanfold_look_up help ''
        offered+=' help'
        [[ $current != -* ]] || offered='--help --version'
    elif [[ $previous != -* ]] || ! _spanfold_look_up "$command" "$previous"; then
        _spanfold_look_up "$command" ''
        [[ $current == -* || $takes_files == false ]] || offered=''
    fi

    mapfile -t COMPREPLY < <(compgen -W "$offered" -- "$current")
    if [[ $takes_files == true && ${#COMPREPLY[@]} == 0 ]]; then
        compopt -o default
    elif [[ $takes_files == true ]]; then
        compopt -o filenames
        mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$current")
    fi
}

complete -F _spanfold spanfold
