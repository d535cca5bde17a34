sources += files(
  'check.c', 'doctor.c', 'export.c', 'grade.c', 'learn.c', 'list.c', 'merge.c', 'new.c', 'options.c',
  'publish.c', 'release.c', 'run.c', 'run_prompt.c',
)

embedded += {
  'lesson_schema_json': files('lesson.schema.json'),
  'new_lesson_json': files('new_lesson.json'),
}
