models:
  - name: iced
    columns:
      - {name: amount, description: In euros}
