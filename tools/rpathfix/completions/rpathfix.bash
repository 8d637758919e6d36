# shellcheck shell=bash
# Made from tools/rpathfix/usage.cpp by tools/manuals/bash.cpp. Edit those.
# Completion for bash 3.2, which macOS ships, and later. It does not need the bash-completion package.

# Offers each line of standard input that starts with the word being typed. Names come from the disk, so they must not
# go through `compgen -W`, which would expand them.
_rpathfix_offer() {
  local line
  while IFS= read -r line; do
    if [[ -n $line && $line == "$word"* ]]; then COMPREPLY+=("$(printf %q "$line")"); fi
  done
}

_rpathfix_offer_words() { _rpathfix_offer < <(printf '%s\n' "$@"); }

_rpathfix_offer_rules() { _rpathfix_offer < <(rpathfix rules 2>/dev/null | awk '/^  / { print $1 }'); }

_rpathfix_offer_names() { _rpathfix_offer < <(rpathfix envs 2>/dev/null | sed -n 's|  */.*||p'); }

_rpathfix() {
  local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} command='' earlier
  local commands=(check explain preview tree why show fix undo edit bundle hook envs rules)
  local flags=(--prefix --name --all-envs --sysroot --env --cwd --macos --arch --host --no-host --refused --quick --ignore --fail-on --jobs --format --verbose --quiet --help --version)
  local formats=(text json markdown github)
  COMPREPLY=()

  # bash 4 and later make three words of --format=json.
  if [[ $previous == = ]]; then previous=${COMP_WORDS[COMP_CWORD - 2]}; fi
  if [[ $word == = ]]; then word=''; fi

  for earlier in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if [[ -z $command && " ${commands[*]} " == *" $earlier "* ]]; then command=$earlier; fi
  done
  case $command in
    check) flags+=(--standalone) formats=(text json markdown github) ;;
    explain) flags+=() formats=(text json markdown) ;;
    preview) flags+=() formats=(text json) ;;
    tree) flags+=(--dlopen) formats=(text json dot) ;;
    why) flags+=() formats=(text json) ;;
    show) flags+=(--symbols) formats=(text json) ;;
    fix) flags+=(--dry-run --yes --packages --max-downloads --max-megabytes --unsafe) formats=(text json) ;;
    undo) flags+=(--list --skip-changed) formats=(text json) ;;
    edit) flags+=(-add_rpath -delete_rpath -rpath -change -id --drop-duplicate-rpaths --clear-zero-fill --sign --dry-run) formats=(text json) ;;
    bundle) flags+=(--into --dry-run) formats=(text json) ;;
    hook) flags+=(--fix --strict) formats=(text json) ;;
    envs) flags+=() formats=(text json) ;;
    rules) flags+=() formats=(text json) ;;
  esac

  # With nothing offered, bash completes a file name.
  case $previous in
    -p | --prefix) ;;
    -n | --name) _rpathfix_offer_names ;;
    --sysroot) ;;
    --env) ;;
    --cwd) ;;
    --macos) ;;
    --arch) _rpathfix_offer_words arm64 x86_64 ;;
    --host) ;;
    --refused) ;;
    --ignore) _rpathfix_offer_rules ;;
    --fail-on) ;;
    -j | --jobs) ;;
    --format) _rpathfix_offer_words "${formats[@]}" ;;
    --dlopen) ;;
    --max-downloads) ;;
    --max-megabytes) ;;
    -add_rpath) ;;
    -delete_rpath) ;;
    -rpath) ;;
    -change) ;;
    -id) ;;
    --into) ;;
    *)
      if [[ $word == -* ]]; then
        _rpathfix_offer_words "${flags[@]}"
      elif [[ -z $command ]]; then
        _rpathfix_offer_words "${commands[@]}"
      elif [[ $command == rules ]]; then
        _rpathfix_offer_rules
      fi
      ;;
  esac
}

complete -o default -F _rpathfix rpathfix
