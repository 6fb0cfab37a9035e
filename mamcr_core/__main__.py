from mamcr_core.cli import main

raise SystemExit(main())
