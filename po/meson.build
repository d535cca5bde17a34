catalogues = files(
  'ko/cli.po', 'ko/diagnosis.po', 'ko/doctor.po', 'ko/engine.po', 'ko/lessons.po', 'ko/panels.po',
  'ko/reports.po', 'ko/run.po', 'ko/runtime.po', 'ko/tui.po', 'ko/verdicts.po',
)

korean = custom_target(output: 'ko.po', input: catalogues, command: ['msgcat', '--use-first', '-o', '@OUTPUT@', '@INPUT@'])
embedded += {'korean_catalogue': custom_target(output: 'ko.mo', input: korean,
                                               command: ['msgfmt', '--check-format', '-o', '@OUTPUT@', '@INPUT@'])}
