# Bash completion for hcasim. Commands, options and names all come from the program itself.

_hcasim_names() { "$1" list "$2" 2>/dev/null | awk 'NR > 1 && /^[^ ]/ { print $1 }'; }

_hcasim() {
  local program=${1/#\~/$HOME} word=$2 previous=$3 command=${COMP_WORDS[1]} done_part='' suffix='' names
  # Bash makes a word of the sign in --mode=fmr.
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
  COMPREPLY=()
  [[ " ${COMP_WORDS[*]:1:COMP_CWORD-1} " == *" -- "* ]] && return

  if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
    names="$("$program" --help | awk '/^  [a-z]/ { print $1 }') --help --version"
  else
    local help
    help=$("$program" "$command" --help 2>/dev/null) || return
    case $previous in
      --mode | --modes | --server-mode) names=$(_hcasim_names "$program" modes) ;;
      --config | --server-config) names=$(_hcasim_names "$program" configs) ;;
      --as | --workload) names=$(_hcasim_names "$program" workloads) ;;
      --format) names=$(_hcasim_names "$program" formats) ;;
      --pace) names='max recorded dependent' ;;
      --spread) names='copy process device' ;;
      --fit) names=$(_hcasim_names "$program" params) ;;
      --set | --server-set | --vary) names=$(_hcasim_names "$program" params) suffix='=' ;;
      *)
        if [[ $word == -* ]]; then
          names=$(sed -n 's/^  \(-. \[ \)\{0,1\}\(--[a-z0-9-]*\).*/\2/p' <<<"$help")
        elif [[ $previous == -* ]] && grep -qE -- "^  (-. \[ )?$previous( \[ [a-z-]+)?( \])? [A-Z][^ a-z]*(\.[a-z]+)?( |$)" <<<"$help"; then
          return # The option's value: a number or a file.
        elif [[ $help == *"Usage: hcasim $command [WORKLOAD]"* ]]; then
          names=$(_hcasim_names "$program" workloads)
          compopt -o filenames 2>/dev/null
          mapfile -t COMPREPLY < <(compgen -f -- "$word")
        elif [[ $help == *"Usage: hcasim $command [EXPERIMENT"* ]]; then
          names=$(_hcasim_names "$program" experiments)
        elif [[ $help == *"Usage: hcasim $command TABLE|published"* ]]; then
          names="published later"
          compopt -o filenames 2>/dev/null
          mapfile -t COMPREPLY < <(compgen -f -- "$word")
        else
          names=$(sed -n "s/^Usage: hcasim $command \([a-z]*|[a-z|]*\).*/\1/p" <<<"$help" | tr '|' ' ')
        fi
        ;;
    esac
  fi

  [[ $word == *,* ]] && done_part=${word%,*},
  [[ -n $suffix ]] && compopt -o nospace 2>/dev/null
  mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -P "$done_part" -S "$suffix" -W "$names" -- "${word##*,}")
}

complete -o default -F _hcasim hcasim
