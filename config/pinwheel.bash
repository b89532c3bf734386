# bash completion for pinwheel. It needs nothing from the bash-completion package.
# shellcheck shell=bash

_pinwheel_commands="init sync status list why check log diff outdated bump port add remove yank promote
    import rollback retire audit purge verify gc publish"

_pinwheel_options() {
    echo --config --json --quiet --help
    [[ $1 =~ ^(|init|status|list|why|log|diff|check|audit|outdated|bump|port)$ ]] || echo --wait
    case $1 in
    "") echo --version ;;
    sync) echo --dry-run --deny --strict --unhold --upstream --offline ;;
    list) echo --format --pins ;;
    check) echo --gpu --driver --glibc ;;
    log) echo --limit --since ;;
    status) echo --deny ;;
    outdated) echo --deny --upstream --offline ;;
    bump) echo --dry-run --deny --upstream --offline ;;
    port) echo --upstream --offline ;;
    add) echo --dry-run --deny --strict --allow-gaps --upstream --offline ;;
    import) echo --dry-run --deny --strict --upstream --offline ;;
    remove) echo --dry-run --deny --dependents ;;
    rollback) echo --dry-run --deny ;;
    promote) echo --dry-run --deny --strict ;;
    retire | publish) echo --dry-run ;;
    yank) echo --dry-run --deny --reason --undo --dependents ;;
    purge) echo --dry-run --reason --undo ;;
    audit) echo --deny --offline ;;
    verify) echo --deny --repair --upstream ;;
    gc) echo --dry-run --older-than --unknown ;;
    esac
}

# _pinwheel_sections KIND [CONFIG] prints the NAME of each [KIND NAME].
_pinwheel_sections() {
    local file=${2:-${PINWHEEL_CONFIG:-}} program
    if [[ -z $file ]]; then
        program=$(type -P pinwheel)
        for file in pinwheel.conf "${program%/bin/*}/etc/pinwheel/pinwheel.conf" \
            /etc/pinwheel/pinwheel.conf; do
            [[ -f $file ]] && break
        done
    fi
    file=${file/#\~\//$HOME/}
    [[ -f $file && -r $file ]] &&
        sed -nE "s/^[^[#;=]*\[\s*$1\s+\"?([^]\"]*[^]\"[:space:]]).*/\1/Ip" <"$file"
}

# Offers the lines of stdin that begin with $1. Unlike compgen -W, it expands nothing in them.
_pinwheel_offer() {
    local line
    while IFS= read -r line; do
        [[ $line == "$1"* ]] && COMPREPLY+=("$(printf %q "$line")")
    done
}

_pinwheel_offer_words() {
    mapfile -t COMPREPLY < <(compgen -W "$2" -- "$1")
}

# _pinwheel_offer_paths WORD COMPGEN-OPTION...
_pinwheel_offer_paths() {
    compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen "${@:2}" -- "$1")
}

# _pinwheel_offer_argument WORD COMMAND POSITION CONFIG
_pinwheel_offer_argument() {
    case $2:$3 in
    init:1) _pinwheel_offer_paths "$1" -d ;;
    publish:*) _pinwheel_offer "$1" < <(_pinwheel_sections publish "$4") ;;
    init:* | status:* | verify:* | gc:* | purge:* | retire:*) ;;
    *:1 | sync:* | audit:* | outdated:* | diff:2 | promote:2)
        _pinwheel_offer "$1" < <(_pinwheel_sections index "$4")
        ;;
    import:2) _pinwheel_offer_paths "$1" -d ;;
    add:*) _pinwheel_offer_paths "$1" -o plusdirs -f -X '!*.whl' ;;
    esac
}

_pinwheel() {
    local current=${COMP_WORDS[COMP_CWORD]} command='' config='' option='' position=1 i word
    COMPREPLY=()
    for ((i = 1; i < COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]}
        # bash splits --option=value, INDEX@SNAPSHOT and a URL in three.
        if [[ $word == = && -n $option ]]; then
            continue
        elif [[ $word =~ ^[=@:]+$ ]]; then
            ((++i < COMP_CWORD)) || return 0
        elif [[ -n $option ]]; then
            [[ $option == -c || $option == --config ]] && config=${word//[\"\'\\]/}
            option=
        elif [[ $word =~ ^(-c|--(config|wait|deny|upstream|format|pins|limit|since|gpu|driver|glibc|reason|older-than))$ ]]; then
            option=$word
        elif [[ $word != -* && -z $command ]]; then
            command=$word
        elif [[ $word != -* ]]; then
            position=$((position + 1))
        fi
    done
    current=${current#=}

    case $option:$current in
    -c:* | --config:* | --pins:*) _pinwheel_offer_paths "$current" -f ;;
    --upstream:*) _pinwheel_offer_paths "$current" -d ;;
    --format:*) _pinwheel_offer_words "$current" "table requirements pylock cyclonedx" ;;
    --*) ;;
    :-*) _pinwheel_offer_words "$current" "$(_pinwheel_options "$command")" ;;
    *)
        if [[ -z $command ]]; then
            _pinwheel_offer_words "$current" "$_pinwheel_commands"
        else
            _pinwheel_offer_argument "$current" "$command" "$position" "$config"
        fi
        ;;
    esac
    return 0
}

complete -F _pinwheel pinwheel
