site_name: Rigproof
